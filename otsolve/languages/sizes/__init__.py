"""Count the languages of a typology without listing them."""
