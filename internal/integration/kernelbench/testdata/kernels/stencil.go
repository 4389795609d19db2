package kernels

//purecuda:for x,y
func heat2D(x, y int, dst, src []float32, w, h int) {
	if x == 0 || y == 0 || x == w-1 || y == h-1 {
		return
	}
	i := y*w + x
	dst[i] = src[i] + 0.2*(src[i-1]+src[i+1]+src[i-w]+src[i+w]-4*src[i])
}

//purecuda:for x,y,z
func heat3D(x, y, z int, dst, src []float32, n int) {
	if x == 0 || y == 0 || z == 0 || x == n-1 || y == n-1 || z == n-1 {
		return
	}
	i := (z*n+y)*n + x
	dst[i] = src[i] + 0.1*(src[i-1]+src[i+1]+src[i-n]+src[i+n]+src[i-n*n]+src[i+n*n]-6*src[i])
}

var binomial = [5]float32{1.0 / 16, 4.0 / 16, 6.0 / 16, 4.0 / 16, 1.0 / 16}

//purecuda:for x,y
func blur(x, y int, dst, src []float32, w, h int) {
	var sum float32
	for dy := -2; dy <= 2; dy++ {
		for dx := -2; dx <= 2; dx++ {
			sum += binomial[dy+2] * binomial[dx+2] * src[min(max(y+dy, 0), h-1)*w+min(max(x+dx, 0), w-1)]
		}
	}
	dst[y*w+x] = sum
}
