package main

var serviceTopic = topic{}
