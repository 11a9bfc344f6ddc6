"""Providers, models, prices and quirks, as data. Vendors are named here and nowhere else."""
