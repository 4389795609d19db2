// Package stress tests all the public packages together: under load, with failing driver calls, and with bad arguments.
package stress
