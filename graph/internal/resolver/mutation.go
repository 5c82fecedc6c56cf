package resolver

import "assay/graph/internal/generated"

type mutationResolver struct{ *Resolver }

func (r *Resolver) Mutation() generated.MutationResolver { return mutationResolver{r} }
