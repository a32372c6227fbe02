# Every controller runs inside the bench, in the six default nodes, in virtual time.
nodes: {}
