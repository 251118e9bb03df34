def report(pairs):
    pass
