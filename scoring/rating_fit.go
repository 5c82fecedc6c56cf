package scoring

import (
	"math"
	"slices"
)

const (
	fitTolerance  = 1e-10 // of a strength
	maxFitSteps   = 200   // real results take about 10
	stepTolerance = 1e-4  // the share of the gradient that a step may leave unsolved
)

// tournament finds a group's strengths by Newton's method. What it holds for each pair is in a triangle:
// entity i's row has the entities before it.
type tournament struct {
	points []float64
	games  []float32

	// These are of the strengths that were last evaluated. The curvature only steers the steps, so it can be coarse.
	gradient  []float64
	diagonal  []float64
	curvature []float32
}

func row(triangle []float32, i int) []float32 { return triangle[i*(i-1)/2:][:i] }

func newTournament(g *group) *tournament {
	n := len(g.ids)
	t := &tournament{
		points: make([]float64, n), games: make([]float32, n*(n-1)/2),
		gradient: make([]float64, n), diagonal: make([]float64, n), curvature: make([]float32, n*(n-1)/2),
	}
	for _, board := range g.boards {
		for k, e := range board {
			t.points[e.entity] += e.points
			games := row(t.games, e.entity)
			for _, other := range board[:k] {
				games[other.entity]++
			}
		}
	}
	return t
}

// fit halves a step until it brings the gradient nearer to zero, and ends when the step is too small to matter.
func (t *tournament) fit() []float64 {
	strengths := make([]float64, len(t.points))
	t.evaluate(strengths)
	for range maxFitSteps {
		step, before := t.newtonStep(), dot(t.gradient, t.gradient)
		longest := max(slices.Max(step), -slices.Min(step))
		for scale := 1.0; ; scale /= 2 {
			next := slices.Clone(strengths)
			addScaled(next, scale, step)
			if scale*longest < fitTolerance || scale == 0 {
				return next
			}
			t.evaluate(next)
			if dot(t.gradient, t.gradient) < before {
				strengths = next
				break
			}
		}
	}
	return strengths
}

// oddsOf spares each pair an exponential: i beats j with the chance odds[i] / (odds[i] + odds[j]).
func oddsOf(strengths []float64) []float64 {
	odds := make([]float64, len(strengths))
	for i, strength := range strengths {
		odds[i] = math.Exp(strength)
	}
	return odds
}

func (t *tournament) evaluate(strengths []float64) {
	odds := oddsOf(strengths)
	for i, own := range odds {
		gradient, diagonal := t.points[i]-ridge*strengths[i], float64(ridge)
		curvatures := row(t.curvature, i)
		for j, games := range row(t.games, i) {
			scale := 1 / (own + odds[j])
			wins, loses := own*scale, odds[j]*scale
			curvatures[j] = games * float32(wins*loses)
			gradient -= float64(games) * wins
			diagonal += float64(curvatures[j])
			t.gradient[j] -= float64(games) * loses
			t.diagonal[j] += float64(curvatures[j])
		}
		t.gradient[i] = gradient
		t.diagonal[i] = diagonal
	}
}

// newtonStep solves curvature × step = gradient by conjugate gradients, scaled by the diagonal.
func (t *tournament) newtonStep() []float64 {
	n := len(t.points)
	step, direction, scaled := make([]float64, n), make([]float64, n), make([]float64, n)
	rest := slices.Clone(t.gradient)
	enough := stepTolerance * stepTolerance * dot(rest, rest)
	lastSize := 1.0
	for round := 0; round < 2*n && dot(rest, rest) > enough; round++ {
		for i := range scaled {
			scaled[i] = rest[i] / t.diagonal[i]
		}
		size := dot(rest, scaled)
		for i := range direction {
			direction[i] = scaled[i] + size/lastSize*direction[i]
		}
		curved := t.curvatureTimes(direction)
		length := size / dot(direction, curved)
		addScaled(step, length, direction)
		addScaled(rest, -length, curved)
		lastSize = size
	}
	// At the maximum the strengths add up to zero. Keeping them so leaves out the one direction that the games do not fix.
	mean := 0.0
	for _, part := range step {
		mean += part / float64(n)
	}
	for i := range step {
		step[i] -= mean
	}
	return step
}

func (t *tournament) curvatureTimes(v []float64) []float64 {
	product := make([]float64, len(v))
	for i, own := range v {
		sum := t.diagonal[i] * own
		for j, curvature := range row(t.curvature, i) {
			sum -= float64(curvature) * v[j]
			product[j] -= float64(curvature) * own
		}
		product[i] = sum
	}
	return product
}

func dot(a, b []float64) float64 {
	sum := 0.0
	for i := range a {
		sum += a[i] * b[i]
	}
	return sum
}

func addScaled(to []float64, scale float64, v []float64) {
	for i := range to {
		to[i] += scale * v[i]
	}
}
