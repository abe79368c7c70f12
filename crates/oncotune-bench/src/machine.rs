//! The hardware, and the memory that a process holds. Both are read from Linux's `/proc`, and absent elsewhere.

use std::fs;
use std::process::Command;

pub(crate) fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

fn field(file: &str, name: &str) -> Option<String> {
    let text = fs::read_to_string(file).ok()?;
    Some(text.lines().find(|line| line.starts_with(name))?.split_once(':')?.1.trim().to_owned())
}

fn bytes(file: &str, name: &str) -> Option<u64> {
    Some(field(file, name)?.strip_suffix(" kB")?.parse::<u64>().ok()? * 1024)
}

pub(crate) fn describe() -> String {
    let flags = field("/proc/cpuinfo", "flags").unwrap_or_default();
    let levels = [("avx512_vbmi2", "AVX-512"), ("avx2", "AVX2")];
    let hardware = [
        field("/proc/cpuinfo", "model name"),
        Some(format!("{} cores", cores())),
        levels.iter().find(|(flag, _)| flags.contains(flag)).map(|(_, level)| level.to_string()),
        bytes("/proc/meminfo", "MemTotal").map(|total| format!("{} GB", total >> 30)),
        Some(format!("{} on {}", std::env::consts::OS, std::env::consts::ARCH)),
    ];
    let rustc = Command::new("rustc").arg("-V").output().map(|output| output.stdout).unwrap_or_default();
    format!(
        "{}. oncotune {}, {}.",
        hardware.into_iter().flatten().collect::<Vec<_>>().join(", "),
        env!("CARGO_PKG_VERSION"),
        String::from_utf8_lossy(&rustc).split(" (").next().unwrap_or_default()
    )
}

/// The largest resident set of a process so far.
pub(crate) fn peak_memory(process: u32) -> Option<u64> {
    bytes(&format!("/proc/{process}/status"), "VmHWM")
}

/// Runs `work`, and tells how far the resident set of `process` grew meanwhile.
pub(crate) fn memory_growth<T>(process: u32, work: impl FnOnce() -> T) -> (T, Option<u64>) {
    // Writing 5 resets the peak to the present size.
    let before =
        fs::write(format!("/proc/{process}/clear_refs"), "5").ok().and_then(|()| peak_memory(process));
    let result = work();
    (result, before.zip(peak_memory(process)).map(|(before, peak)| peak.saturating_sub(before)))
}

/// Hands freed memory back to the system. Otherwise a contender could reuse it and seem to need none.
#[allow(unsafe_code, unused_variables)]
pub(crate) fn release_memory(pool: &rayon::ThreadPool) {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        use std::ffi::c_int;
        const M_TRIM_THRESHOLD: c_int = -1;
        const M_MMAP_THRESHOLD: c_int = -3;
        // SAFETY: these are glibc's signatures, and the functions have no preconditions.
        unsafe extern "C" {
            safe fn malloc_trim(pad: usize) -> c_int;
            safe fn mallopt(parameter: c_int, value: c_int) -> c_int;
        }
        // `malloc_trim` passes over the end of a thread's own heap, which only a large `free` shrinks.
        mallopt(M_TRIM_THRESHOLD, 0);
        pool.broadcast(|_| drop(std::hint::black_box(Vec::<u8>::with_capacity(100_000))));
        malloc_trim(0);
        // glibc no longer adapts its thresholds, so they get the values at which a long run leaves them.
        mallopt(M_TRIM_THRESHOLD, 64 << 20);
        mallopt(M_MMAP_THRESHOLD, 32 << 20);
    }
}
