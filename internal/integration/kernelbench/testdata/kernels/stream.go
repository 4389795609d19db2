package kernels

// Each of these copies elements of one size, and is timed against a copy of as many bytes.

//purecuda:for i
func stream1(i int, dst, src []uint8) { dst[i] = src[i] }

//purecuda:for i
func stream2(i int, dst, src []uint16) { dst[i] = src[i] }

//purecuda:for i
func stream3(i int, dst, src [][3]uint8) { dst[i] = src[i] }

//purecuda:for i
func stream4(i int, dst, src []float32) { dst[i] = src[i] }

//purecuda:for i
func stream5(i int, dst, src [][5]uint8) { dst[i] = src[i] }

//purecuda:for i
func stream6(i int, dst, src [][3]uint16) { dst[i] = src[i] }

//purecuda:for i
func stream7(i int, dst, src [][7]uint8) { dst[i] = src[i] }

//purecuda:for i
func stream8(i int, dst, src []float64) { dst[i] = src[i] }

//purecuda:for i
func stream9(i int, dst, src [][9]uint8) { dst[i] = src[i] }

//purecuda:for i
func stream10(i int, dst, src [][5]uint16) { dst[i] = src[i] }

//purecuda:for i
func stream11(i int, dst, src [][11]uint8) { dst[i] = src[i] }

//purecuda:for i
func stream12(i int, dst, src [][3]float32) { dst[i] = src[i] }

//purecuda:for i
func stream13(i int, dst, src [][13]uint8) { dst[i] = src[i] }

//purecuda:for i
func stream14(i int, dst, src [][7]uint16) { dst[i] = src[i] }

//purecuda:for i
func stream15(i int, dst, src [][15]uint8) { dst[i] = src[i] }

//purecuda:for i
func stream16(i int, dst, src [][4]float32) { dst[i] = src[i] }
