// Rust takes its randomness from this library of Windows 10's, which Wine 8 lacks. It is no part of any package.

#include <windows.h>

#include <ntsecapi.h>

__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE bytes, SIZE_T len) { return RtlGenRandom(bytes, (ULONG)len); }
