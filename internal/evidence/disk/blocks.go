package disk

import "sync"

// Cache keeps the values that were last made. It is safe for concurrent use.
type Cache[V any] struct {
	mu     sync.Mutex
	values map[int64]V
	order  []int64
}

// Get gives the value for key, calling load if it is not among the last keep.
func (c *Cache[V]) Get(key int64, keep int, load func(key int64) (V, error)) (V, error) {
	c.mu.Lock()
	value, ok := c.values[key]
	c.mu.Unlock()
	if ok {
		return value, nil
	}
	value, err := load(key)
	if err != nil {
		return value, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.values == nil {
		c.values = map[int64]V{}
	}
	if len(c.order) >= keep {
		delete(c.values, c.order[0])
		c.order = c.order[1:]
	}
	c.values[key] = value
	c.order = append(c.order, key)
	return value, nil
}

const cachedBlockBytes = 2 << 20

// Blocks is media that is decoded one block at a time.
type Blocks struct {
	Length, BlockSize int64
	// Decode fills p with a block. Only the last is shorter than BlockSize.
	Decode func(index int64, p []byte) error
	cache  Cache[[]byte]
}

// Size gives the decoded length.
func (b *Blocks) Size() int64 { return b.Length }

// ReadAt keeps the blocks that it reads in part, since the next read tends to want the rest.
func (b *Blocks) ReadAt(p []byte, offset int64) (int, error) {
	return ReadUnits(p, offset, b.Length, b.BlockSize, func(part []byte, at int64) error {
		index := at / b.BlockSize
		length := min(b.BlockSize, b.Length-index*b.BlockSize)
		if int64(len(part)) == length {
			return b.Decode(index, part)
		}
		block, err := b.cache.Get(index, int(cachedBlockBytes/b.BlockSize)+1, func(index int64) ([]byte, error) {
			block := make([]byte, length)
			return block, b.Decode(index, block)
		})
		if err == nil {
			copy(part, block[at%b.BlockSize:])
		}
		return err
	})
}
