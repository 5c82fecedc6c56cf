package facts

import (
	"testing"

	"assay/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }
