package graph_test

import (
	"testing"

	"assay/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }
