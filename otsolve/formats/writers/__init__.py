"""Write tableaux and ERCs in the formats of other programs."""
