package graph

// NewIndirect makes an API whose every field is written by gqlgen.
var NewIndirect = newAPI
