//! Calls the C library from Rust, with no crates:
//!
//!     rustc --edition 2021 powers.rs $(pkg-config --libs gpucrypt-c) && ./powers
//!
//! It runs Fermat's test on some numbers in one batch. For a prime n, 2^(n-1) mod n is 1.
use std::ffi::{c_char, c_void, CStr};
use std::ptr::{null, null_mut};

// As in gpucrypt.h. They never change, so declaring them by hand is safe.
#[repr(C)]
struct Input {
    data: *const c_void,
    count: usize,
    width: usize,
    lengths: *const usize,
}

#[repr(C)]
struct Output {
    data: *mut c_void,
    count: usize,
    width: usize,
    lengths: *mut usize,
    statuses: *mut u8,
}

const OK: i32 = 0;
const ERROR_ITEM_FAILED: i32 = 1;

extern "C" {
    fn gpucrypt_last_error() -> *const c_char;
    fn gpucrypt_status_message(status: u8) -> *const c_char;
    fn gpucrypt_engine_new(options: *const c_void, option_count: usize, engine: *mut *mut c_void) -> i32;
    fn gpucrypt_engine_free(engine: *mut c_void);
    fn gpucrypt_power(engine: *const c_void, b: &Input, e: &Input, m: &Input, results: &Output) -> i32;
}

/// A big-endian number. Real ones are wider.
type Number = [u8; 16];

struct Engine(*mut c_void);

impl Engine {
    fn new() -> Result<Engine, String> {
        let mut handle = null_mut();
        match unsafe { gpucrypt_engine_new(null(), 0, &mut handle) } {
            OK => Ok(Engine(handle)),
            _ => Err(unsafe { text(gpucrypt_last_error()) }),
        }
    }

    /// One base for all items. An item may fail alone.
    fn powers(
        &self,
        base: Number,
        exponents: &[Number],
        moduli: &[Number],
    ) -> Result<Vec<Result<Number, String>>, String> {
        let (count, width) = (moduli.len(), base.len());
        let input =
            |numbers: &[Number]| Input { data: numbers.as_ptr().cast(), count: numbers.len(), width, lengths: null() };
        let (bases, mut results, mut statuses) = ([base], vec![Number::default(); count], vec![0; count]);
        let data = results.as_mut_ptr().cast();
        let output = Output { data, count, width, lengths: null_mut(), statuses: statuses.as_mut_ptr() };
        let error = unsafe { gpucrypt_power(self.0, &input(&bases), &input(exponents), &input(moduli), &output) };
        if error != OK && error != ERROR_ITEM_FAILED {
            return Err(unsafe { text(gpucrypt_last_error()) });
        }
        let outcome = |(result, status)| match status {
            0 => Ok(result),
            _ => Err(unsafe { text(gpucrypt_status_message(status)) }),
        };
        Ok(results.into_iter().zip(statuses).map(outcome).collect())
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        unsafe { gpucrypt_engine_free(self.0) }
    }
}

unsafe fn text(from_c: *const c_char) -> String {
    CStr::from_ptr(from_c).to_string_lossy().into_owned()
}

fn main() -> Result<(), String> {
    let numbers: [u128; 3] = [(1 << 127) - 1, (1 << 127) - 3, 0];
    let exponents = numbers.map(|n| n.wrapping_sub(1).to_be_bytes());
    let powers = Engine::new()?.powers(2u128.to_be_bytes(), &exponents, &numbers.map(u128::to_be_bytes))?;
    for (n, power) in numbers.iter().zip(powers) {
        match power.map(u128::from_be_bytes) {
            Ok(1) => println!("{n}: probably prime"),
            Ok(_) => println!("{n}: composite"),
            Err(why) => println!("{n}: {why}"),
        }
    }
    Ok(())
}
