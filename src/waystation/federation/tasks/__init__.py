"""Tasks between nodes: their states, budgets and results."""
