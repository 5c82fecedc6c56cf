package main

var evidenceTopic = topic{}
