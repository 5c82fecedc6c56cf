package main

import "assay/internal/web"

var webTopic = topic{workers: func(in *installation) ([]worker, error) {
	for pattern, handler := range web.Routes(web.Dependencies{API: in.api, Clock: in.clock, Site: in.config.Site, Simulated: in.demo}) {
		in.handle(pattern, handler)
	}
	return nil, nil
}}
