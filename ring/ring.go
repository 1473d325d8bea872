// Package ring maps keys to nodes by consistent hashing.
//
// Placement is part of the stored format: a key's position is its CRC-32
// (IEEE), and a node's points are the first four bytes of the SHA-256 of
// "name#0" to "name#149". The owner is the first point at or after the key.
//
// The points do not come from CRC-32, since it spreads them badly: the busiest of 50 nodes then had 1.38
// times its share, and with SHA-256 it has about 1.2.
package ring

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"iter"
	"slices"
	"strconv"
	"unsafe"
)

const (
	pointsPerNode = 150
	circumference = 1 << 32
)

// A Ring is immutable and safe for concurrent use.
type Ring struct {
	nodes     []string
	positions []uint32 // ascending
	owners    []string // owners[i] holds positions[i]
}

type point struct {
	position uint32
	node     string
}

// New builds the ring of the given nodes. Order and repeats make no difference.
func New(nodes []string) (*Ring, error) {
	if len(nodes) == 0 {
		return nil, errors.New("a ring needs at least one node")
	}
	r := &Ring{nodes: slices.Compact(slices.Sorted(slices.Values(nodes)))}
	points := make([]point, 0, len(r.nodes)*pointsPerNode)
	for _, node := range r.nodes {
		for i := range pointsPerNode {
			sum := sha256.Sum256([]byte(node + "#" + strconv.Itoa(i)))
			points = append(points, point{binary.BigEndian.Uint32(sum[:]), node})
		}
	}
	slices.SortFunc(points, func(a, b point) int {
		return cmp.Or(cmp.Compare(a.position, b.position), cmp.Compare(a.node, b.node))
	})
	for _, p := range points {
		r.positions = append(r.positions, p.position)
		r.owners = append(r.owners, p.node)
	}
	return r, nil
}

// Position is where a key lies on every ring.
func Position(key string) uint32 {
	// The checksum only reads its input, and a converted copy would be allocated.
	return crc32.ChecksumIEEE(unsafe.Slice(unsafe.StringData(key), len(key)))
}

// Owner returns the node that holds key.
func (r *Ring) Owner(key string) string { return r.at(Position(key)) }

func (r *Ring) at(position uint32) string {
	i, _ := slices.BinarySearch(r.positions, position)
	return r.owners[i%len(r.owners)]
}

// Nodes returns the node names in order.
func (r *Ring) Nodes() []string { return slices.Clone(r.nodes) }

// Points yields each point's position and node, in ascending order. The node owns the arc that ends there.
func (r *Ring) Points() iter.Seq2[uint32, string] {
	return func(yield func(uint32, string) bool) {
		for i, position := range r.positions {
			if !yield(position, r.owners[i]) {
				return
			}
		}
	}
}

// Shares returns the fraction of all positions that each node owns.
func (r *Ring) Shares() map[string]float64 {
	shares := make(map[string]float64, len(r.nodes))
	eachArc(r.positions, func(end uint32, share float64) { shares[r.at(end)] += share })
	return shares
}

// Moved returns the fraction of all positions whose owner differs between two rings.
func Moved(from, to *Ring) (moved float64) {
	eachArc(slices.Sorted(slices.Values(slices.Concat(from.positions, to.positions))), func(end uint32, share float64) {
		if from.at(end) != to.at(end) {
			moved += share
		}
	})
	return moved
}

// eachArc visits the arc that ends at each of the ascending positions.
func eachArc(positions []uint32, visit func(end uint32, share float64)) {
	previous := int64(positions[len(positions)-1]) - circumference
	for _, end := range positions {
		visit(end, float64(int64(end)-previous)/circumference)
		previous = int64(end)
	}
}
