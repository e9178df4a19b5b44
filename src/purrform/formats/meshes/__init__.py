"""OBJ, STL and PLY, which hold bare meshes."""
