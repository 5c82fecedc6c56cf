package store

var watchedForEvidence = []watchedTable{}
