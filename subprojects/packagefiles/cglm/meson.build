project('cglm')
meson.override_dependency('cglm', declare_dependency(include_directories: 'include'))
