; RUN: --mcpu gfx900
; The loop's header is entered both from outside and from its other entry.
target triple = "amdgcn-amd-amdhsa"

define i32 @two_entries(i32 %x, i32 %n) {
entry:
  %skip = icmp ult i32 %x, 4
  br i1 %skip, label %second, label %first
first:
  %a = phi i32 [ %x, %entry ], [ %b, %second ]
  %i = phi i32 [ 0, %entry ], [ %next, %second ]
  %tripled = mul i32 %a, 3
  br label %second
second:
  %b = phi i32 [ %n, %entry ], [ %tripled, %first ]
  %j = phi i32 [ 0, %entry ], [ %i, %first ]
  %next = add i32 %j, 1
  %more = icmp ult i32 %j, 2
  br i1 %more, label %first, label %exit
exit:
  ret i32 %b
}
