package main

var operationTopic = topic{}
