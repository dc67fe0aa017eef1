resources:
  - ../../base
images:
  - name: registry.example.com/web
    newTag: 1.9.0
configMapGenerator:
  - name: web-settings
    files:
      - web.toml
