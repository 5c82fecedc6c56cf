package store

var watchedForServices = []watchedTable{}
