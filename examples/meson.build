executable('median-filter', 'median/median.c', 'median/pgm.c', dependencies: poclstatic_dep)
