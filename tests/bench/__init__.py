"""Benchmarks: `python -m tests.bench --help`.

A suite is a module with `ROWS`, whose keys name its rows, and `run(rows, options)`, which yields `Figure`s.
"""
