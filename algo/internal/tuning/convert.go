package tuning

// ConvertBlock is the number of threads in a block of Convert. The kernel's directive repeats it.
const ConvertBlock = 256

// ConvertItems returns the number of elements that a thread converts, if the wider type has that many bytes.
func ConvertItems(size int) int { return min(32/size, 16) }
