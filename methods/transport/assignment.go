package transport

import (
	"math"
	"slices"
)

// assigner solves linear assignment problems exactly, by shortest augmenting paths
// (Jonker and Volgenant). It keeps its buffers from one problem to the next.
type assigner struct {
	price, distance []float32 // of the columns
	rowOf, via      []int32   // each column's row, or −1, and the row that a search reached it from
	columnOf, order []int32
}

// solve returns the column of each row that gives the least sum of an n×n matrix of costs.
func (a *assigner) solve(costs []float32, n int) []int32 {
	for _, buffer := range []*[]float32{&a.price, &a.distance} {
		*buffer = slices.Grow((*buffer)[:0], n)[:n]
	}
	for _, buffer := range []*[]int32{&a.rowOf, &a.via, &a.columnOf, &a.order} {
		*buffer = slices.Grow((*buffer)[:0], n)[:n]
	}
	// A column starts at its mean cost, which takes out the part that all rows share.
	clear(a.price)
	for row := range slices.Chunk(costs[:n*n], n) {
		for j, cost := range row {
			a.price[j] += cost
		}
	}
	for j := range n {
		a.price[j], a.rowOf[j] = a.price[j]/float32(n), -1
	}
	for row := range n {
		a.augment(costs, int32(row))
	}
	return a.columnOf
}

// augment finds the cheapest way to give one more row a column, by Dijkstra's algorithm on
// the costs less the prices. The first of order are the columns not yet reached for good.
func (a *assigner) augment(costs []float32, start int32) {
	n := len(a.price)
	price, distance, via := a.price[:n], a.distance[:n], a.via[:n]
	for j := range n {
		a.order[j], distance[j] = int32(j), math.MaxFloat32
	}
	open, row, offset := n, start, float32(0)
	var end int32
	for {
		from, nearest, least := costs[int(row)*n:][:n], 0, float32(math.MaxFloat32)
		for k, j := range a.order[:open] {
			d := distance[j]
			if through := from[j] - price[j] + offset; through < d {
				d, distance[j], via[j] = through, through, row
			}
			if d < least {
				nearest, least = k, d
			}
		}
		open--
		end = a.order[nearest]
		a.order[nearest], a.order[open] = a.order[open], end
		if row = a.rowOf[end]; row < 0 {
			break
		}
		offset = least - (costs[int(row)*n+int(end)] - price[end])
	}
	total := distance[end]
	for _, j := range a.order[open:] {
		price[j] += distance[j] - total
	}
	for row = -1; row != start; {
		row = via[end]
		a.rowOf[end] = row
		a.columnOf[row], end = end, a.columnOf[row]
	}
}
