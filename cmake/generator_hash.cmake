# Run as a script. Writes OUTPUT, a source file with a hash of SALT and of the files under ROOT that LIST names.
file(STRINGS ${LIST} sources)
set(hashes "${SALT}")
foreach(source IN LISTS sources)
  file(SHA256 ${ROOT}/${source} hash)
  string(APPEND hashes " ${source} ${hash}")
endforeach()
string(SHA256 hash "${hashes}")
file(WRITE ${OUTPUT} "namespace loomfft::store {\nconst char* generator_hash() { return \"${hash}\"; }\n}\n")
