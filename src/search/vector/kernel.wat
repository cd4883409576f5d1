;; The inner loop of a vector search, in SIMD: many times faster than JavaScript, with no native build.
;; scripts/build.mjs assembles it, and table.ts lays out its memory: the query at 0, then the rows, then the products.
(module
  (memory (export "memory") 0)

  ;; Writes at $out one int32 for each row from $row up to $rowsEnd: the row's dot product with the query.
  ;; The query is int16s, from 0 up to $queryEnd. A row is as many int8s, and that number is a multiple of 16.
  (func (export "dots") (param $queryEnd i32) (param $row i32) (param $rowsEnd i32) (param $out i32)
    (local $query i32)
    (local $sums v128)
    (loop $eachRow
      (local.set $query (i32.const 0))
      (local.set $sums (i32x4.splat (i32.const 0)))

      ;; Sixteen dimensions at a time, in two halves. Each half widens eight of the row's bytes to int16s.
      (loop $eachSixteen
        (local.set $sums
          (i32x4.add
            (local.get $sums)
            (i32x4.add
              (i32x4.dot_i16x8_s (v128.load8x8_s (local.get $row)) (v128.load (local.get $query)))
              (i32x4.dot_i16x8_s (v128.load8x8_s offset=8 (local.get $row)) (v128.load offset=16 (local.get $query))))))
        (local.set $row (i32.add (local.get $row) (i32.const 16)))
        (local.set $query (i32.add (local.get $query) (i32.const 32)))
        (br_if $eachSixteen (i32.lt_u (local.get $query) (local.get $queryEnd))))

      (i32.store
        (local.get $out)
        (i32.add
          (i32.add (i32x4.extract_lane 0 (local.get $sums)) (i32x4.extract_lane 1 (local.get $sums)))
          (i32.add (i32x4.extract_lane 2 (local.get $sums)) (i32x4.extract_lane 3 (local.get $sums)))))
      (local.set $out (i32.add (local.get $out) (i32.const 4)))
      (br_if $eachRow (i32.lt_u (local.get $row) (local.get $rowsEnd))))))
