project('vulkan-headers')
meson.override_dependency('vulkan', declare_dependency(include_directories: 'include'))
