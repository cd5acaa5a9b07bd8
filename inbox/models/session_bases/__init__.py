"""The columns of `Session`, grouped by job. Each class is an abstract model, so they all share one table."""
