package native

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"structs"
	"unsafe"

	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/sys/dl"
)

// firstWithConfFile is the first version that reads $NCCL_CONF_FILE.
const firstWithConfFile = 22300

// checkEnvironment refuses the settings that override the configuration that deadlines depend on.
//
// NCCL copies its configuration files into the C environment, where Go does not see them, and does so only
// inside the call that they would make block. So the files are read here as NCCL reads them.
func checkEnvironment(v Version) error {
	const why = "and with it a context could not end a wait"
	files := confFiles(v)
	for _, name := range []string{"NCCL_COMM_BLOCKING", "NCCL_COMM_SPLIT_SHARE_RESOURCES"} {
		value, inEnvironment := os.LookupEnv(name)
		if value != "" {
			return errs.New(errs.Unsupported, "$%s is %s, %s; unset it", name, value, why)
		}
		if inEnvironment { // even an empty variable overrides the files
			continue
		}
		if value, file := lookupConf(files, name); value != "" {
			return errs.New(errs.Unsupported, "%s sets %s to %s, %s; remove that line, or set $%[2]s to the empty string",
				file, name, strings.TrimSpace(value), why)
		}
	}
	return nil
}

// confFiles lists the configuration files of that version of NCCL. An earlier one overrides a later one.
func confFiles(v Version) []string {
	const system = "/etc/nccl.conf"
	if file := os.Getenv("NCCL_CONF_FILE"); file != "" && v >= firstWithConfFile {
		return []string{file, system}
	}
	if home := homeDir(); home != "" {
		return []string{filepath.Join(home, ".nccl.conf"), system}
	}
	return []string{system}
}

// lookupConf returns the first value that the files give to name. NCCL trims nothing, and skips a file that it cannot read.
func lookupConf(files []string, name string) (value, file string) {
	for _, file := range files {
		text, _ := os.ReadFile(file)
		for line := range strings.SplitSeq(string(text), "\n") {
			if value, ok := strings.CutPrefix(line, name+"="); ok {
				return value, file
			}
		}
	}
	return "", ""
}

// procGetpwuid is found in the C library, which NCCL depends on.
var procGetpwuid = dl.Proc{Lib: &library, Name: "getpwuid_r"}

// passwd is Linux's struct passwd.
type passwd struct {
	_                 structs.HostLayout
	name, password    *byte
	uid, gid          uint32
	gecos, dir, shell *byte
}

// homeDir returns the home folder that NCCL uses: that in the user database, whatever $HOME says.
// Package os/user would need cgo for that.
func homeDir() string {
	if runtime.GOOS == "windows" {
		return os.Getenv("USERPROFILE")
	}
	var entry passwd
	var found *passwd
	text := make([]byte, 16<<10) // entry points into it
	_, err := procGetpwuid.Call6(uintptr(os.Getuid()), uintptr(unsafe.Pointer(&entry)),
		uintptr(unsafe.Pointer(&text[0])), uintptr(len(text)), uintptr(unsafe.Pointer(&found)), 0)
	defer runtime.KeepAlive(text)
	if err != nil || found == nil {
		return ""
	}
	return dl.GoString(entry.dir)
}
