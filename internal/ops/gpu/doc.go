// Package gpu plans the launches of package ops.
package gpu
