package store

var watchedForProjects = []watchedTable{}
