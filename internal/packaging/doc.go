// Package packaging holds no code. Its tests keep what is shipped in configs true
// to the product, and check.sh tries the built package and image with real tools.
package packaging
