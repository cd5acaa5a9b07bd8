"""Every read. Each costs a fixed number of queries, whatever the size of the history."""
