"""Tables, diagrams, plots and reports."""
