"""Identity, links, trust, budgets, tasks and workers."""
