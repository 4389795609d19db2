package compiler

// LoadAll loads several packages at the cost of one.
var LoadAll = loadAll
