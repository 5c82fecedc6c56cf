package resolver

import (
	"assay/graph/apierror"
)

// pageArgs are the arguments of a list that can be paged both ways.
type pageArgs struct {
	first, last   *int
	after, before *string
}

// connection is a page of a list whose cursors count items.
type connection interface {
	Length() (int, error)
	CursorAt(item int) string
}

// pageEitherWay turns `last` and `before` into the `first` and `after` that give the same items.
func pageEitherWay[C connection](args pageArgs, forward func(first *int, after *string) (C, error)) (none C, err error) {
	before, after := valueOr(args.before, ""), valueOr(args.after, "")
	if args.last == nil && before == "" {
		return forward(args.first, args.after)
	}
	size, err := pageSize(args.first, maxPage)
	if args.last != nil {
		if size, err = *args.last, atMost("last", *args.last, maxPage); size < 0 {
			err = apierror.New(apierror.BadInput, "last must not be negative")
		}
	}
	if err != nil {
		return none, err
	}
	if before == "" {
		empty, err := forward(new(0), args.after)
		if err != nil {
			return none, err
		}
		length, err := empty.Length()
		if err != nil {
			return none, err
		}
		before = empty.CursorAt(length + 1)
	}
	end, valid := decodeCursor(before)
	if !valid || end.Offset == 0 {
		return none, apierror.New(apierror.BadCursor, "before is not a cursor that this API gave out")
	}
	start := cursor{State: end.State, List: end.List}
	if after != "" {
		if start, err = parseCursor(after, end.List); err != nil {
			return none, err
		}
		if start.State != end.State {
			return none, apierror.New(apierror.BadCursor, "after and before are from different states of the list")
		}
	}
	between := max(0, int(end.Offset)-1-int(start.Offset))
	if size = min(size, between); args.last != nil {
		start.Offset += uint64(between - size)
	}
	return forward(&size, new(start.String()))
}
