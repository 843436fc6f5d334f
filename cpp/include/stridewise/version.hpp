#pragma once

/// The version of these headers. Releases that differ in one of the first two numbers are not
/// compatible at the binary level.
#define STRIDEWISE_VERSION "0.2.0"
