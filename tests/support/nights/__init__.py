"""Simulated nights of `refresh`: a seeded literature on loopback, faults, and the servers' own ledger."""
