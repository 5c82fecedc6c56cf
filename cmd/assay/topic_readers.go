package main

var readerTopic = topic{}
