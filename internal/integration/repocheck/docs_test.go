package repocheck

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// read returns the repository's files with that extension, by path.
func read(t *testing.T, ext string) map[string]string {
	files := map[string]string{}
	require.NoError(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && path != root && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case filepath.Ext(path) != ext:
			return nil
		}
		text, err := os.ReadFile(path)
		files[path] = string(text)
		return err
	}))
	require.NotEmpty(t, files)
	return files
}

func unspaced(text string) string { return strings.Join(strings.Fields(text), " ") }

var (
	goBlock = regexp.MustCompile("(?ms)^ *```go\n(.*?)^ *```")
	block   = regexp.MustCompile("(?ms)^ *```.*?^ *```|`[^`\n]*`")
	link    = regexp.MustCompile(`\]\(([^):#]*)(#[^)]*)?\)`)
	heading = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notWord = regexp.MustCompile(`[^\w -]`)
)

// A snippet that is part of a Go file compiles, and stays true when the file changes.
func TestEveryGoSnippetIsFromAGoFile(t *testing.T) {
	var source strings.Builder
	for _, text := range read(t, ".go") {
		source.WriteString(unspaced(text) + "\n")
	}
	for path, text := range read(t, ".md") {
		for _, match := range goBlock.FindAllStringSubmatch(text, -1) {
			assert.True(t, strings.Contains(source.String(), unspaced(match[1])), "no Go file has this snippet of %s:\n%s", path, match[1])
		}
	}
}

func TestEveryLinkLeadsSomewhere(t *testing.T) {
	docs := read(t, ".md")
	for path, text := range docs {
		for _, match := range link.FindAllStringSubmatch(block.ReplaceAllString(text, ""), -1) {
			target := path
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(path), match[1])
			}
			_, err := os.Stat(target)
			assert.NoError(t, err, "a link in %s", path)
			if match[2] != "" {
				assert.Contains(t, anchors(docs[target]), match[2], "a link in %s", path)
			}
		}
	}
}

func anchors(text string) (all []string) {
	for _, match := range heading.FindAllStringSubmatch(text, -1) {
		all = append(all, "#"+strings.ReplaceAll(notWord.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return all
}
