package resolver

import (
	"context"
	"slices"

	"assay/graph/model"
	"assay/internal/domain/entity"
	"assay/internal/domain/fact"
	"assay/internal/domain/install"
	"assay/internal/figures/directory"
)

const maxInstallOptions = 40

// listed is what the registries say of a service, in the sources' order.
func (r serviceResolver) listed(ctx context.Context, s *model.Service) ([]directory.Listed, error) {
	type key struct{}
	standing, err := model.Batched(s.Of, key{}, func(entities []*entity.Entity) (map[fact.ID][]directory.Listed, error) {
		return r.Directory.Standing(ctx, idsOf(entities), s.Of.Snapshot.At)
	})
	return standing[s.Of.Entity.ID], err
}

func (r serviceResolver) server(ctx context.Context, s *model.Service) (install.Server, error) {
	if s.Of.Kind != fact.MCPServer {
		return install.Server{}, nil
	}
	listed, err := r.listed(ctx, s)
	if len(listed) == 0 {
		return install.Server{}, err
	}
	return install.Read(listed[0].Record.Body), err
}

func (r serviceResolver) Install(ctx context.Context, s *model.Service, first *int) ([]model.InstallOption, error) {
	size, err := pageSize(first, maxInstallOptions)
	if err != nil {
		return nil, err
	}
	server, err := r.server(ctx, s)
	options := server.Options()
	return convertAll(options[:min(size, len(options))], func(o install.Option) model.InstallOption { return model.InstallOption{Option: o} }), err
}

func (r serviceResolver) Packages(ctx context.Context, s *model.Service) ([]model.Package, error) {
	server, err := r.server(ctx, s)
	return convertAll(server.Packages, model.PackageOf), err
}

func (r serviceResolver) Record(ctx context.Context, s *model.Service) (*string, error) {
	if s.Of.Kind != fact.MCPServer && !r.Directory.Republish {
		return nil, nil
	}
	listed, err := r.listed(ctx, s)
	if len(listed) == 0 {
		return nil, err
	}
	return model.OrNull(listed[0].Record.Body), err
}

func (r serviceResolver) Calls(ctx context.Context, s *model.Service, first *int) ([]model.PaidCall, error) {
	size, err := pageSize(first, maxPage)
	if err != nil || s.Of.Kind != fact.X402Service {
		return nil, err
	}
	listed, err := r.listed(ctx, s)
	var calls []model.PaidCall
	for _, l := range listed {
		call := r.paidCall(l)
		// Lists copy each other, and some drop the method or the schemas. The first that says the most stands.
		i := slices.IndexFunc(calls, func(known model.PaidCall) bool { return valueOr(known.Tool, "") == valueOr(call.Tool, "") })
		if i < 0 && len(calls) < size {
			calls = append(calls, call)
		} else if i >= 0 && statedParts(call) > statedParts(calls[i]) {
			calls[i] = call
		}
	}
	return calls, err
}

func (r serviceResolver) paidCall(l directory.Listed) model.PaidCall {
	call := r.Directory.Item(l.Record).Call()
	label := func(text string) *string { return model.OrNull(fact.Clip(text, fact.MaxLabelLength)) }
	return model.PaidCall{
		Source: string(l.Listing.Source), Method: label(l.Listing.Details.Paid.Verb), Tool: label(l.Listing.RecordID),
		BodyType: label(call.BodyType), MimeType: label(call.MimeType),
		InputSchema: model.OrNull(call.InputSchema), InputExample: model.OrNull(call.InputExample),
		OutputSchema: model.OrNull(call.OutputSchema), OutputExample: model.OrNull(call.OutputExample),
	}
}

func statedParts(c model.PaidCall) int {
	parts := []*string{c.Method, c.InputSchema, c.InputExample, c.OutputSchema, c.OutputExample}
	return len(slices.DeleteFunc(parts, func(part *string) bool { return part == nil }))
}
