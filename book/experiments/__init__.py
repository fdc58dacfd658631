"""The book's long experiments, and the tables of results that they write.

``python -m book.experiments`` reruns them. `splits` divides the data, `methods` lists
the competitors with their grids, `protocol` tunes and tests one of them on one split,
`plan` lists the jobs behind each table, `running` does the jobs, and `tables` reads the
results and puts intervals on them.
"""
