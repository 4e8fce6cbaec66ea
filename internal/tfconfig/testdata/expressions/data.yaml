sku: GRS
zones: [1, 2]
on: yes
