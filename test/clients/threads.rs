//! Builds and runs a kernel on each of several threads that share a context. Rust gives them small stacks.

use std::ffi::{c_void, CString};
use std::mem::size_of_val;
use std::os::raw::c_char;
use std::ptr::{null, null_mut};

type Handle = usize;
type Pointer = *const c_void;

const CL_DEVICE_TYPE_CPU: u64 = 1 << 1;
const CL_MEM_COPY_HOST_PTR: u64 = 1 << 5;

extern "C" {
    fn clGetDeviceIDs(platform: Handle, kind: u64, room: u32, devices: &mut Handle, count: *mut u32) -> i32;
    fn clCreateContext(
        properties: Pointer, count: u32, devices: &Handle, notify: Pointer, data: Pointer, error: &mut i32,
    ) -> Handle;
    fn clCreateCommandQueueWithProperties(
        context: Handle, device: Handle, properties: Pointer, error: &mut i32,
    ) -> Handle;
    fn clCreateProgramWithSource(
        context: Handle, count: u32, texts: &*const c_char, lengths: Pointer, error: &mut i32,
    ) -> Handle;
    fn clBuildProgram(
        program: Handle, count: u32, devices: Pointer, options: Pointer, notify: Pointer, data: Pointer,
    ) -> i32;
    fn clCreateKernelsInProgram(program: Handle, room: u32, kernels: &mut Handle, count: *mut u32) -> i32;
    fn clCreateBuffer(context: Handle, flags: u64, size: usize, host: *const u32, error: &mut i32) -> Handle;
    fn clSetKernelArg(kernel: Handle, index: u32, size: usize, value: &Handle) -> i32;
    fn clEnqueueNDRangeKernel(
        queue: Handle, kernel: Handle, dimensions: u32, offset: Pointer, global: &usize, local: Pointer,
        wait_count: u32, waits: Pointer, event: Pointer,
    ) -> i32;
    fn clEnqueueReadBuffer(
        queue: Handle, buffer: Handle, blocking: u32, offset: usize, size: usize, host: *mut u32,
        wait_count: u32, waits: Pointer, event: Pointer,
    ) -> i32;
}

fn check(code: i32) {
    assert_eq!(code, 0);
}

fn create(call: impl FnOnce(&mut i32) -> Handle) -> Handle {
    let mut code = 0;
    let handle = call(&mut code);
    check(code);
    handle
}

unsafe fn add_repeatedly(context: Handle, device: Handle, step: u32) {
    const LAUNCHES: u32 = 200;
    let text = format!("kernel void add(global uint* v) {{ v[get_global_id(0)] += {step}; }}");
    let source = CString::new(text).unwrap();
    let program = create(|code| clCreateProgramWithSource(context, 1, &source.as_ptr(), null(), code));
    check(clBuildProgram(program, 0, null(), null(), null(), null()));
    let mut kernel = 0;
    check(clCreateKernelsInProgram(program, 1, &mut kernel, null_mut()));

    let mut values: Vec<u32> = (0..100_000).collect();
    let size = size_of_val(&values[..]);
    let buffer = create(|code| clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, values.as_ptr(), code));
    check(clSetKernelArg(kernel, 0, size_of_val(&buffer), &buffer));
    let queue = create(|code| clCreateCommandQueueWithProperties(context, device, null(), code));
    for _ in 0..LAUNCHES {
        check(clEnqueueNDRangeKernel(queue, kernel, 1, null(), &values.len(), null(), 0, null(), null()));
    }
    check(clEnqueueReadBuffer(queue, buffer, 1, 0, size, values.as_mut_ptr(), 0, null(), null()));
    assert!(values.iter().zip(LAUNCHES * step..).all(|(&actual, expected)| actual == expected));
}

fn main() {
    let mut device = 0;
    check(unsafe { clGetDeviceIDs(0, CL_DEVICE_TYPE_CPU, 1, &mut device, null_mut()) });
    let context = create(|code| unsafe { clCreateContext(null(), 1, &device, null(), null(), code) });
    std::thread::scope(|scope| {
        for step in 1..=8 {
            scope.spawn(move || unsafe { add_repeatedly(context, device, step) });
        }
    });
}
