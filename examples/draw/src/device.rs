//! The device, its memory and its queue.

use ash::vk;

use crate::Result;

type Destructor = Box<dyn FnOnce(&ash::Device)>;

/// The first Vulkan 1.3 device. All that is made with it lasts until it is dropped.
pub struct Gpu {
    _library: ash::Entry,
    instance: ash::Instance,
    pub(crate) device: ash::Device,
    memory: vk::PhysicalDeviceMemoryProperties,
    family: u32,
    destructors: Vec<Destructor>,
    /// What shaders are optimised for, on their way into a pipeline.
    pub optimization: Option<glissa::Optimization>,
    /// The push constants of each drawing.
    pub push_constants: [f32; 32],
}

/// Memory that shaders and the host both see.
#[derive(Clone, Copy)]
pub struct Buffer {
    pub(crate) handle: vk::Buffer,
    pub(crate) floats: usize,
    memory: vk::DeviceMemory,
}

impl Gpu {
    pub fn new() -> Result<Gpu> {
        // SAFETY: each handle is used only after it is made, and `Gpu` keeps the loaded library alive.
        unsafe {
            let library = ash::Entry::load()?;
            let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
            let instance =
                library.create_instance(&vk::InstanceCreateInfo::default().application_info(&application), None)?;
            let is_recent = |&it: &vk::PhysicalDevice| {
                instance.get_physical_device_properties(it).api_version >= vk::API_VERSION_1_3
            };
            let physical = instance
                .enumerate_physical_devices()?
                .into_iter()
                .find(is_recent)
                .ok_or("there is no Vulkan 1.3 device")?;
            let families = instance.get_physical_device_queue_family_properties(physical);
            let wanted = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
            let family =
                families.iter().position(|it| it.queue_flags.contains(wanted)).ok_or("the device cannot draw")? as u32;
            let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
            let mut features =
                vk::PhysicalDeviceVulkan13Features::default().dynamic_rendering(true).synchronization2(true);
            let core = vk::PhysicalDeviceFeatures::default().image_cube_array(true).shader_image_gather_extended(true);
            let info = vk::DeviceCreateInfo::default()
                .queue_create_infos(&queues)
                .enabled_features(&core)
                .push_next(&mut features);
            let device = instance.create_device(physical, &info, None)?;
            let memory = instance.get_physical_device_memory_properties(physical);
            Ok(Gpu {
                _library: library,
                instance,
                device,
                memory,
                family,
                destructors: Vec::new(),
                optimization: None,
                push_constants: [0.0; 32],
            })
        }
    }

    /// Has `handle` destroyed when the device is.
    pub(crate) fn own<T: Copy + 'static>(
        &mut self,
        handle: T,
        destroy: unsafe fn(&ash::Device, T, Option<&vk::AllocationCallbacks>),
    ) -> T {
        // SAFETY: the handle is this device's, and is destroyed once, when the `Gpu` is dropped.
        self.destructors.push(Box::new(move |device| unsafe { destroy(device, handle, None) }));
        handle
    }

    pub(crate) fn allocate(
        &mut self,
        needs: vk::MemoryRequirements,
        flags: vk::MemoryPropertyFlags,
    ) -> Result<vk::DeviceMemory> {
        let fits = |&index: &u32| {
            needs.memory_type_bits >> index & 1 != 0
                && self.memory.memory_types[index as usize].property_flags.contains(flags)
        };
        let index = (0..self.memory.memory_type_count).find(fits).ok_or("no memory type fits")?;
        let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index);
        // SAFETY: the memory type is one that this device lists.
        Ok(self.own(unsafe { self.device.allocate_memory(&info, None)? }, ash::Device::free_memory))
    }

    pub fn buffer(&mut self, contents: &[f32]) -> Result<Buffer> {
        use vk::BufferUsageFlags as Usage;
        let usage = Usage::STORAGE_BUFFER
            | Usage::UNIFORM_BUFFER
            | Usage::VERTEX_BUFFER
            | Usage::TRANSFER_SRC
            | Usage::TRANSFER_DST;
        let info = vk::BufferCreateInfo::default().size(size_of_val(contents) as u64).usage(usage);
        let shared = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        // SAFETY: the memory is host-visible and at least as large as `contents`.
        unsafe {
            let handle = self.own(self.device.create_buffer(&info, None)?, ash::Device::destroy_buffer);
            let memory = self.allocate(self.device.get_buffer_memory_requirements(handle), shared)?;
            self.device.bind_buffer_memory(handle, memory, 0)?;
            let mapped = self.device.map_memory(memory, 0, vk::WHOLE_SIZE, Default::default())?;
            mapped.cast::<f32>().copy_from(contents.as_ptr(), contents.len());
            self.device.unmap_memory(memory);
            Ok(Buffer { handle, floats: contents.len(), memory })
        }
    }

    pub fn read(&self, buffer: Buffer) -> Result<Vec<f32>> {
        // SAFETY: the memory is host-visible and holds the buffer's floats, and `run` has waited for all writes.
        unsafe {
            let mapped = self.device.map_memory(buffer.memory, 0, vk::WHOLE_SIZE, Default::default())?;
            let contents = std::slice::from_raw_parts(mapped.cast(), buffer.floats).to_vec();
            self.device.unmap_memory(buffer.memory);
            Ok(contents)
        }
    }

    /// Records commands, runs them, and waits until all that they wrote can be read.
    pub(crate) fn run(&mut self, record: impl FnOnce(&ash::Device, vk::CommandBuffer)) -> Result<()> {
        // SAFETY: the command buffer is recorded and submitted once, and this waits until it has run.
        unsafe {
            let info = vk::CommandPoolCreateInfo::default().queue_family_index(self.family);
            let pool = self.own(self.device.create_command_pool(&info, None)?, ash::Device::destroy_command_pool);
            let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
            let commands = self.device.allocate_command_buffers(&info)?;
            self.device.begin_command_buffer(commands[0], &Default::default())?;
            record(&self.device, commands[0]);
            let barrier = [vk::MemoryBarrier2::default()
                .src_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
                .src_access_mask(vk::AccessFlags2::MEMORY_WRITE)
                .dst_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS | vk::PipelineStageFlags2::HOST)
                .dst_access_mask(vk::AccessFlags2::MEMORY_READ)];
            self.device.cmd_pipeline_barrier2(commands[0], &vk::DependencyInfo::default().memory_barriers(&barrier));
            self.device.end_command_buffer(commands[0])?;
            let queue = self.device.get_device_queue(self.family, 0);
            self.device.queue_submit(
                queue,
                &[vk::SubmitInfo::default().command_buffers(&commands)],
                vk::Fence::null(),
            )?;
            Ok(self.device.queue_wait_idle(queue)?)
        }
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        self.destructors.drain(..).rev().for_each(|destroy| destroy(&self.device));
        // SAFETY: everything that was made from the device has just been destroyed.
        unsafe {
            self.device.destroy_device(None);
            self.instance.destroy_instance(None);
        }
    }
}
