package main

var projectTopic = topic{}
