scene_files = files(
    'scenes/dam_break.json',
    'scenes/double_dam_break.json',
    'scenes/obstacle.json',
    'scenes/fountain.json',
    'scenes/wave_tank.json',
    'scenes/sloshing.json',
    'scenes/stirred_tank.json',
    'scenes/pouring.json',
    'scenes/droplet_crown.json',
    'scenes/toys.json',
    'scenes/boat.json',
    'scenes/water_wheel.json',
    'scenes/debris.json',
    'scenes/martin_moyce.json',
    'scenes/kleefsman.json',
    'scenes/spheric10.json',
    'scenes/standing_wave.json',
    'scenes/wave_flume.json',
    'scenes/still_water.json',
    'scenes/still_water_slope.json',
    'scenes/submerged_cube.json',
    'scenes/poiseuille.json',
    'scenes/drop.json',
    'scenes/floating_box.json',
    'scenes/rolling_beam.json',
    'scenes/kramer_sphere.json',
    'scenes/bobbing_cylinder.json',
    'scenes/ten_cate.json',
)
mesh_files = files('meshes/ball.obj', 'meshes/boat.obj', 'meshes/cosine_wave.obj', 'meshes/cup.obj',
    'meshes/duck.obj', 'meshes/ring.obj', 'meshes/wheel.obj')

embedded_scenes = custom_target('embedded_scenes', input: scene_files, output: 'embedded_scenes.c',
    command: [embed, 'embedded_scenes', '@OUTPUT@', '@INPUT@'])

# Any scene can name these, as "builtin:cup".
embedded_meshes = custom_target('embedded_meshes', input: mesh_files, output: 'embedded_meshes.c',
    command: [embed, 'embedded_meshes', '@OUTPUT@', '@INPUT@'])
