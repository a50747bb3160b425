; ModuleID = 'kernels.cl'
source_filename = "kernels.cl"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

@multiply.left = internal unnamed_addr addrspace(3) global [16 x [17 x float]] undef, align 4
@multiply.right = internal unnamed_addr addrspace(3) global [16 x [32 x float]] undef, align 4

; Function Attrs: convergent nofree norecurse nounwind
define protected amdgpu_kernel void @multiply(ptr addrspace(1) noalias noundef readonly align 4 captures(none) %0, ptr addrspace(1) noalias noundef readonly align 4 captures(none) %1, ptr addrspace(1) noundef align 4 captures(none) %2, i32 noundef %3, i32 noundef %4, i32 noundef %5, float noundef %6) local_unnamed_addr #0 !kernel_arg_addr_space !8 !kernel_arg_access_qual !9 !kernel_arg_type !10 !kernel_arg_base_type !10 !kernel_arg_type_qual !11 {
  tail call void @llvm.experimental.noalias.scope.decl(metadata !12)
  tail call void @llvm.experimental.noalias.scope.decl(metadata !15)
  %8 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %9 = tail call i32 @llvm.amdgcn.workitem.id.y()
  %10 = tail call i32 @llvm.amdgcn.workgroup.id.y()
  %11 = shl i32 %10, 4
  %12 = add i32 %11, %9
  %13 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %14 = shl i32 %13, 5
  %15 = add i32 %14, %8
  %16 = icmp sgt i32 %5, 0
  br i1 %16, label %17, label %76

17:                                               ; preds = %7
  %18 = icmp slt i32 %12, %3
  %19 = mul nsw i32 %5, %12
  %20 = add i32 %19, %8
  %21 = getelementptr inbounds nuw [17 x float], ptr addrspace(3) @multiply.left, i32 %9
  %22 = getelementptr inbounds nuw float, ptr addrspace(3) %21, i32 %8
  %23 = getelementptr inbounds nuw [32 x float], ptr addrspace(3) @multiply.right, i32 %9
  %24 = getelementptr inbounds nuw float, ptr addrspace(3) %23, i32 %8
  %25 = getelementptr inbounds nuw float, ptr addrspace(3) @multiply.right, i32 %8
  %26 = icmp slt i32 %15, %4
  %27 = add nsw i32 %15, 16
  %28 = icmp slt i32 %27, %4
  %29 = getelementptr inbounds nuw i8, ptr addrspace(3) %24, i32 64
  %30 = getelementptr inbounds nuw i8, ptr addrspace(3) %25, i32 64
  %31 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 4
  %32 = getelementptr inbounds nuw i8, ptr addrspace(3) %25, i32 128
  %33 = getelementptr inbounds nuw i8, ptr addrspace(3) %25, i32 192
  %34 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 8
  %35 = getelementptr inbounds nuw i8, ptr addrspace(3) %25, i32 256
  %36 = getelementptr inbounds nuw i8, ptr addrspace(3) %25, i32 320
  %37 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 12
  %38 = getelementptr inbounds nuw i8, ptr addrspace(3) %25, i32 384
  %39 = getelementptr inbounds nuw i8, ptr addrspace(3) %25, i32 448
  %40 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 16
  %41 = getelementptr inbounds nuw i8, ptr addrspace(3) %25, i32 512
  %42 = getelementptr inbounds nuw i8, ptr addrspace(3) %25, i32 576
  %43 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 20
  %44 = getelementptr inbounds nuw i8, ptr addrspace(3) %25, i32 640
  %45 = getelementptr inbounds nuw i8, ptr addrspace(3) %25, i32 704
  %46 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 24
  %47 = getelementptr inbounds nuw i8, ptr addrspace(3) %25, i32 768
  %48 = getelementptr inbounds nuw i8, ptr addrspace(3) %25, i32 832
  %49 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 28
  %50 = getelementptr inbounds nuw i8, ptr addrspace(3) %25, i32 896
  %51 = getelementptr inbounds nuw i8, ptr addrspace(3) %25, i32 960
  %52 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 32
  %53 = getelementptr inbounds nuw i8, ptr addrspace(3) %25, i32 1024
  %54 = getelementptr inbounds nuw i8, ptr addrspace(3) %25, i32 1088
  %55 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 36
  %56 = getelementptr inbounds nuw i8, ptr addrspace(3) %25, i32 1152
  %57 = getelementptr inbounds nuw i8, ptr addrspace(3) %25, i32 1216
  %58 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 40
  %59 = getelementptr inbounds nuw i8, ptr addrspace(3) %25, i32 1280
  %60 = getelementptr inbounds nuw i8, ptr addrspace(3) %25, i32 1344
  %61 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 44
  %62 = getelementptr inbounds nuw i8, ptr addrspace(3) %25, i32 1408
  %63 = getelementptr inbounds nuw i8, ptr addrspace(3) %25, i32 1472
  %64 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 48
  %65 = getelementptr inbounds nuw i8, ptr addrspace(3) %25, i32 1536
  %66 = getelementptr inbounds nuw i8, ptr addrspace(3) %25, i32 1600
  %67 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 52
  %68 = getelementptr inbounds nuw i8, ptr addrspace(3) %25, i32 1664
  %69 = getelementptr inbounds nuw i8, ptr addrspace(3) %25, i32 1728
  %70 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 56
  %71 = getelementptr inbounds nuw i8, ptr addrspace(3) %25, i32 1792
  %72 = getelementptr inbounds nuw i8, ptr addrspace(3) %25, i32 1856
  %73 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 60
  %74 = getelementptr inbounds nuw i8, ptr addrspace(3) %25, i32 1920
  %75 = getelementptr inbounds nuw i8, ptr addrspace(3) %25, i32 1984
  br label %83

76:                                               ; preds = %110, %7
  %77 = phi <2 x float> [ zeroinitializer, %7 ], [ %195, %110 ]
  %78 = icmp slt i32 %12, %3
  %79 = mul nsw i32 %4, %12
  %80 = add nsw i32 %79, %15
  %81 = icmp slt i32 %15, %4
  %82 = and i1 %78, %81
  br i1 %82, label %198, label %204

83:                                               ; preds = %17, %110
  %84 = phi i32 [ 0, %17 ], [ %196, %110 ]
  %85 = phi <2 x float> [ zeroinitializer, %17 ], [ %195, %110 ]
  %86 = add nuw nsw i32 %84, %8
  %87 = icmp slt i32 %86, %5
  %88 = select i1 %18, i1 %87, i1 false
  br i1 %88, label %89, label %94

89:                                               ; preds = %83
  %90 = add i32 %20, %84
  %91 = sext i32 %90 to i64
  %92 = getelementptr inbounds float, ptr addrspace(1) %0, i64 %91
  %93 = load float, ptr addrspace(1) %92, align 4, !tbaa !17, !alias.scope !12, !noalias !15, !amdgpu.noclobber !19
  br label %94

94:                                               ; preds = %89, %83
  %95 = phi float [ %93, %89 ], [ 0.000000e+00, %83 ]
  store float %95, ptr addrspace(3) %22, align 4, !tbaa !17, !noalias !20
  %96 = add nuw nsw i32 %84, %9
  %97 = mul nsw i32 %96, %4
  br i1 %26, label %98, label %103

98:                                               ; preds = %94
  %99 = add nsw i32 %15, %97
  %100 = sext i32 %99 to i64
  %101 = getelementptr inbounds float, ptr addrspace(1) %1, i64 %100
  %102 = load float, ptr addrspace(1) %101, align 4, !tbaa !17, !alias.scope !15, !noalias !12, !amdgpu.noclobber !19
  br label %103

103:                                              ; preds = %98, %94
  %104 = phi float [ %102, %98 ], [ 0.000000e+00, %94 ]
  store float %104, ptr addrspace(3) %24, align 4, !tbaa !17, !noalias !20
  br i1 %28, label %105, label %110

105:                                              ; preds = %103
  %106 = add nsw i32 %27, %97
  %107 = sext i32 %106 to i64
  %108 = getelementptr inbounds float, ptr addrspace(1) %1, i64 %107
  %109 = load float, ptr addrspace(1) %108, align 4, !tbaa !17, !alias.scope !15, !noalias !12, !amdgpu.noclobber !19
  br label %110

110:                                              ; preds = %105, %103
  %111 = phi float [ %109, %105 ], [ 0.000000e+00, %103 ]
  store float %111, ptr addrspace(3) %29, align 4, !tbaa !17, !noalias !20
  fence syncscope("workgroup") release, !noalias !20
  tail call void @llvm.amdgcn.s.barrier(), !noalias !20
  fence syncscope("workgroup") acquire, !noalias !20
  %112 = load float, ptr addrspace(3) %21, align 4, !tbaa !17, !noalias !20
  %113 = load float, ptr addrspace(3) %25, align 4, !tbaa !17, !noalias !20
  %114 = extractelement <2 x float> %85, i64 0
  %115 = tail call float @llvm.fmuladd.f32(float %112, float %113, float %114)
  %116 = load float, ptr addrspace(3) %30, align 4, !tbaa !17, !noalias !20
  %117 = extractelement <2 x float> %85, i64 1
  %118 = tail call float @llvm.fmuladd.f32(float %112, float %116, float %117)
  %119 = load float, ptr addrspace(3) %31, align 4, !tbaa !17, !noalias !20
  %120 = load float, ptr addrspace(3) %32, align 4, !tbaa !17, !noalias !20
  %121 = tail call float @llvm.fmuladd.f32(float %119, float %120, float %115)
  %122 = load float, ptr addrspace(3) %33, align 4, !tbaa !17, !noalias !20
  %123 = tail call float @llvm.fmuladd.f32(float %119, float %122, float %118)
  %124 = load float, ptr addrspace(3) %34, align 4, !tbaa !17, !noalias !20
  %125 = load float, ptr addrspace(3) %35, align 4, !tbaa !17, !noalias !20
  %126 = tail call float @llvm.fmuladd.f32(float %124, float %125, float %121)
  %127 = load float, ptr addrspace(3) %36, align 4, !tbaa !17, !noalias !20
  %128 = tail call float @llvm.fmuladd.f32(float %124, float %127, float %123)
  %129 = load float, ptr addrspace(3) %37, align 4, !tbaa !17, !noalias !20
  %130 = load float, ptr addrspace(3) %38, align 4, !tbaa !17, !noalias !20
  %131 = tail call float @llvm.fmuladd.f32(float %129, float %130, float %126)
  %132 = load float, ptr addrspace(3) %39, align 4, !tbaa !17, !noalias !20
  %133 = tail call float @llvm.fmuladd.f32(float %129, float %132, float %128)
  %134 = load float, ptr addrspace(3) %40, align 4, !tbaa !17, !noalias !20
  %135 = load float, ptr addrspace(3) %41, align 4, !tbaa !17, !noalias !20
  %136 = tail call float @llvm.fmuladd.f32(float %134, float %135, float %131)
  %137 = load float, ptr addrspace(3) %42, align 4, !tbaa !17, !noalias !20
  %138 = tail call float @llvm.fmuladd.f32(float %134, float %137, float %133)
  %139 = load float, ptr addrspace(3) %43, align 4, !tbaa !17, !noalias !20
  %140 = load float, ptr addrspace(3) %44, align 4, !tbaa !17, !noalias !20
  %141 = tail call float @llvm.fmuladd.f32(float %139, float %140, float %136)
  %142 = load float, ptr addrspace(3) %45, align 4, !tbaa !17, !noalias !20
  %143 = tail call float @llvm.fmuladd.f32(float %139, float %142, float %138)
  %144 = load float, ptr addrspace(3) %46, align 4, !tbaa !17, !noalias !20
  %145 = load float, ptr addrspace(3) %47, align 4, !tbaa !17, !noalias !20
  %146 = tail call float @llvm.fmuladd.f32(float %144, float %145, float %141)
  %147 = load float, ptr addrspace(3) %48, align 4, !tbaa !17, !noalias !20
  %148 = tail call float @llvm.fmuladd.f32(float %144, float %147, float %143)
  %149 = load float, ptr addrspace(3) %49, align 4, !tbaa !17, !noalias !20
  %150 = load float, ptr addrspace(3) %50, align 4, !tbaa !17, !noalias !20
  %151 = tail call float @llvm.fmuladd.f32(float %149, float %150, float %146)
  %152 = load float, ptr addrspace(3) %51, align 4, !tbaa !17, !noalias !20
  %153 = tail call float @llvm.fmuladd.f32(float %149, float %152, float %148)
  %154 = load float, ptr addrspace(3) %52, align 4, !tbaa !17, !noalias !20
  %155 = load float, ptr addrspace(3) %53, align 4, !tbaa !17, !noalias !20
  %156 = tail call float @llvm.fmuladd.f32(float %154, float %155, float %151)
  %157 = load float, ptr addrspace(3) %54, align 4, !tbaa !17, !noalias !20
  %158 = tail call float @llvm.fmuladd.f32(float %154, float %157, float %153)
  %159 = load float, ptr addrspace(3) %55, align 4, !tbaa !17, !noalias !20
  %160 = load float, ptr addrspace(3) %56, align 4, !tbaa !17, !noalias !20
  %161 = tail call float @llvm.fmuladd.f32(float %159, float %160, float %156)
  %162 = load float, ptr addrspace(3) %57, align 4, !tbaa !17, !noalias !20
  %163 = tail call float @llvm.fmuladd.f32(float %159, float %162, float %158)
  %164 = load float, ptr addrspace(3) %58, align 4, !tbaa !17, !noalias !20
  %165 = load float, ptr addrspace(3) %59, align 4, !tbaa !17, !noalias !20
  %166 = tail call float @llvm.fmuladd.f32(float %164, float %165, float %161)
  %167 = load float, ptr addrspace(3) %60, align 4, !tbaa !17, !noalias !20
  %168 = tail call float @llvm.fmuladd.f32(float %164, float %167, float %163)
  %169 = load float, ptr addrspace(3) %61, align 4, !tbaa !17, !noalias !20
  %170 = load float, ptr addrspace(3) %62, align 4, !tbaa !17, !noalias !20
  %171 = tail call float @llvm.fmuladd.f32(float %169, float %170, float %166)
  %172 = load float, ptr addrspace(3) %63, align 4, !tbaa !17, !noalias !20
  %173 = tail call float @llvm.fmuladd.f32(float %169, float %172, float %168)
  %174 = load float, ptr addrspace(3) %64, align 4, !tbaa !17, !noalias !20
  %175 = load float, ptr addrspace(3) %65, align 4, !tbaa !17, !noalias !20
  %176 = tail call float @llvm.fmuladd.f32(float %174, float %175, float %171)
  %177 = load float, ptr addrspace(3) %66, align 4, !tbaa !17, !noalias !20
  %178 = tail call float @llvm.fmuladd.f32(float %174, float %177, float %173)
  %179 = load float, ptr addrspace(3) %67, align 4, !tbaa !17, !noalias !20
  %180 = load float, ptr addrspace(3) %68, align 4, !tbaa !17, !noalias !20
  %181 = tail call float @llvm.fmuladd.f32(float %179, float %180, float %176)
  %182 = load float, ptr addrspace(3) %69, align 4, !tbaa !17, !noalias !20
  %183 = tail call float @llvm.fmuladd.f32(float %179, float %182, float %178)
  %184 = load float, ptr addrspace(3) %70, align 4, !tbaa !17, !noalias !20
  %185 = load float, ptr addrspace(3) %71, align 4, !tbaa !17, !noalias !20
  %186 = tail call float @llvm.fmuladd.f32(float %184, float %185, float %181)
  %187 = load float, ptr addrspace(3) %72, align 4, !tbaa !17, !noalias !20
  %188 = tail call float @llvm.fmuladd.f32(float %184, float %187, float %183)
  %189 = load float, ptr addrspace(3) %73, align 4, !tbaa !17, !noalias !20
  %190 = load float, ptr addrspace(3) %74, align 4, !tbaa !17, !noalias !20
  %191 = tail call float @llvm.fmuladd.f32(float %189, float %190, float %186)
  %192 = insertelement <2 x float> poison, float %191, i64 0
  %193 = load float, ptr addrspace(3) %75, align 4, !tbaa !17, !noalias !20
  %194 = tail call float @llvm.fmuladd.f32(float %189, float %193, float %188)
  %195 = insertelement <2 x float> %192, float %194, i64 1
  fence syncscope("workgroup") release, !noalias !20
  tail call void @llvm.amdgcn.s.barrier(), !noalias !20
  fence syncscope("workgroup") acquire, !noalias !20
  %196 = add nuw nsw i32 %84, 16
  %197 = icmp slt i32 %196, %5
  br i1 %197, label %83, label %76

198:                                              ; preds = %76
  %199 = extractelement <2 x float> %77, i64 0
  %200 = sext i32 %80 to i64
  %201 = getelementptr inbounds float, ptr addrspace(1) %2, i64 %200
  %202 = load float, ptr addrspace(1) %201, align 4, !tbaa !17, !noalias !20
  %203 = tail call float @llvm.fmuladd.f32(float %6, float %199, float %202)
  store float %203, ptr addrspace(1) %201, align 4, !tbaa !17, !noalias !20
  br label %204

204:                                              ; preds = %198, %76
  %205 = add nsw i32 %15, 16
  %206 = icmp slt i32 %205, %4
  %207 = select i1 %78, i1 %206, i1 false
  br i1 %207, label %208, label %215

208:                                              ; preds = %204
  %209 = extractelement <2 x float> %77, i64 1
  %210 = sext i32 %80 to i64
  %211 = getelementptr float, ptr addrspace(1) %2, i64 %210
  %212 = getelementptr i8, ptr addrspace(1) %211, i64 64
  %213 = load float, ptr addrspace(1) %212, align 4, !tbaa !17, !noalias !20
  %214 = tail call float @llvm.fmuladd.f32(float %6, float %209, float %213)
  store float %214, ptr addrspace(1) %212, align 4, !tbaa !17, !noalias !20
  br label %215

215:                                              ; preds = %208, %204
  ret void
}

; Function Attrs: alwaysinline convergent nofree norecurse nounwind
define protected void @__clang_ocl_kern_imp_multiply(ptr addrspace(1) noalias noundef readonly align 4 captures(none) %0, ptr addrspace(1) noalias noundef readonly align 4 captures(none) %1, ptr addrspace(1) noundef align 4 captures(none) %2, i32 noundef %3, i32 noundef %4, i32 noundef %5, float noundef %6) local_unnamed_addr #1 !kernel_arg_addr_space !8 !kernel_arg_access_qual !9 !kernel_arg_type !10 !kernel_arg_base_type !10 !kernel_arg_type_qual !11 {
  %8 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %9 = tail call i32 @llvm.amdgcn.workitem.id.y()
  %10 = tail call i32 @llvm.amdgcn.workgroup.id.y()
  %11 = shl i32 %10, 4
  %12 = add i32 %11, %9
  %13 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %14 = shl i32 %13, 5
  %15 = add i32 %14, %8
  %16 = icmp sgt i32 %5, 0
  br i1 %16, label %17, label %76

17:                                               ; preds = %7
  %18 = icmp slt i32 %12, %3
  %19 = mul nsw i32 %5, %12
  %20 = add i32 %19, %8
  %21 = getelementptr inbounds nuw [17 x float], ptr addrspace(3) @multiply.left, i32 %9
  %22 = getelementptr inbounds nuw float, ptr addrspace(3) %21, i32 %8
  %23 = getelementptr inbounds nuw [32 x float], ptr addrspace(3) @multiply.right, i32 %9
  %24 = getelementptr inbounds nuw float, ptr addrspace(3) %23, i32 %8
  %25 = getelementptr inbounds nuw float, ptr addrspace(3) @multiply.right, i32 %8
  %26 = icmp slt i32 %15, %4
  %27 = add nsw i32 %15, 16
  %28 = icmp slt i32 %27, %4
  %29 = getelementptr inbounds nuw i8, ptr addrspace(3) %24, i32 64
  %30 = getelementptr inbounds nuw i8, ptr addrspace(3) %25, i32 64
  %31 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 4
  %32 = getelementptr inbounds nuw i8, ptr addrspace(3) %25, i32 128
  %33 = getelementptr inbounds nuw i8, ptr addrspace(3) %25, i32 192
  %34 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 8
  %35 = getelementptr inbounds nuw i8, ptr addrspace(3) %25, i32 256
  %36 = getelementptr inbounds nuw i8, ptr addrspace(3) %25, i32 320
  %37 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 12
  %38 = getelementptr inbounds nuw i8, ptr addrspace(3) %25, i32 384
  %39 = getelementptr inbounds nuw i8, ptr addrspace(3) %25, i32 448
  %40 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 16
  %41 = getelementptr inbounds nuw i8, ptr addrspace(3) %25, i32 512
  %42 = getelementptr inbounds nuw i8, ptr addrspace(3) %25, i32 576
  %43 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 20
  %44 = getelementptr inbounds nuw i8, ptr addrspace(3) %25, i32 640
  %45 = getelementptr inbounds nuw i8, ptr addrspace(3) %25, i32 704
  %46 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 24
  %47 = getelementptr inbounds nuw i8, ptr addrspace(3) %25, i32 768
  %48 = getelementptr inbounds nuw i8, ptr addrspace(3) %25, i32 832
  %49 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 28
  %50 = getelementptr inbounds nuw i8, ptr addrspace(3) %25, i32 896
  %51 = getelementptr inbounds nuw i8, ptr addrspace(3) %25, i32 960
  %52 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 32
  %53 = getelementptr inbounds nuw i8, ptr addrspace(3) %25, i32 1024
  %54 = getelementptr inbounds nuw i8, ptr addrspace(3) %25, i32 1088
  %55 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 36
  %56 = getelementptr inbounds nuw i8, ptr addrspace(3) %25, i32 1152
  %57 = getelementptr inbounds nuw i8, ptr addrspace(3) %25, i32 1216
  %58 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 40
  %59 = getelementptr inbounds nuw i8, ptr addrspace(3) %25, i32 1280
  %60 = getelementptr inbounds nuw i8, ptr addrspace(3) %25, i32 1344
  %61 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 44
  %62 = getelementptr inbounds nuw i8, ptr addrspace(3) %25, i32 1408
  %63 = getelementptr inbounds nuw i8, ptr addrspace(3) %25, i32 1472
  %64 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 48
  %65 = getelementptr inbounds nuw i8, ptr addrspace(3) %25, i32 1536
  %66 = getelementptr inbounds nuw i8, ptr addrspace(3) %25, i32 1600
  %67 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 52
  %68 = getelementptr inbounds nuw i8, ptr addrspace(3) %25, i32 1664
  %69 = getelementptr inbounds nuw i8, ptr addrspace(3) %25, i32 1728
  %70 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 56
  %71 = getelementptr inbounds nuw i8, ptr addrspace(3) %25, i32 1792
  %72 = getelementptr inbounds nuw i8, ptr addrspace(3) %25, i32 1856
  %73 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 60
  %74 = getelementptr inbounds nuw i8, ptr addrspace(3) %25, i32 1920
  %75 = getelementptr inbounds nuw i8, ptr addrspace(3) %25, i32 1984
  br label %83

76:                                               ; preds = %110, %7
  %77 = phi <2 x float> [ zeroinitializer, %7 ], [ %195, %110 ]
  %78 = icmp slt i32 %12, %3
  %79 = mul nsw i32 %4, %12
  %80 = add nsw i32 %79, %15
  %81 = icmp slt i32 %15, %4
  %82 = and i1 %78, %81
  br i1 %82, label %198, label %204

83:                                               ; preds = %17, %110
  %84 = phi i32 [ 0, %17 ], [ %196, %110 ]
  %85 = phi <2 x float> [ zeroinitializer, %17 ], [ %195, %110 ]
  %86 = add nuw nsw i32 %84, %8
  %87 = icmp slt i32 %86, %5
  %88 = select i1 %18, i1 %87, i1 false
  br i1 %88, label %89, label %94

89:                                               ; preds = %83
  %90 = add i32 %20, %84
  %91 = sext i32 %90 to i64
  %92 = getelementptr inbounds float, ptr addrspace(1) %0, i64 %91
  %93 = load float, ptr addrspace(1) %92, align 4, !tbaa !17
  br label %94

94:                                               ; preds = %83, %89
  %95 = phi float [ %93, %89 ], [ 0.000000e+00, %83 ]
  store float %95, ptr addrspace(3) %22, align 4, !tbaa !17
  %96 = add nuw nsw i32 %84, %9
  %97 = mul nsw i32 %96, %4
  br i1 %26, label %98, label %103

98:                                               ; preds = %94
  %99 = add nsw i32 %15, %97
  %100 = sext i32 %99 to i64
  %101 = getelementptr inbounds float, ptr addrspace(1) %1, i64 %100
  %102 = load float, ptr addrspace(1) %101, align 4, !tbaa !17
  br label %103

103:                                              ; preds = %94, %98
  %104 = phi float [ %102, %98 ], [ 0.000000e+00, %94 ]
  store float %104, ptr addrspace(3) %24, align 4, !tbaa !17
  br i1 %28, label %105, label %110

105:                                              ; preds = %103
  %106 = add nsw i32 %27, %97
  %107 = sext i32 %106 to i64
  %108 = getelementptr inbounds float, ptr addrspace(1) %1, i64 %107
  %109 = load float, ptr addrspace(1) %108, align 4, !tbaa !17
  br label %110

110:                                              ; preds = %105, %103
  %111 = phi float [ %109, %105 ], [ 0.000000e+00, %103 ]
  store float %111, ptr addrspace(3) %29, align 4, !tbaa !17
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %112 = load float, ptr addrspace(3) %21, align 4, !tbaa !17
  %113 = load float, ptr addrspace(3) %25, align 4, !tbaa !17
  %114 = extractelement <2 x float> %85, i64 0
  %115 = tail call float @llvm.fmuladd.f32(float %112, float %113, float %114)
  %116 = load float, ptr addrspace(3) %30, align 4, !tbaa !17
  %117 = extractelement <2 x float> %85, i64 1
  %118 = tail call float @llvm.fmuladd.f32(float %112, float %116, float %117)
  %119 = load float, ptr addrspace(3) %31, align 4, !tbaa !17
  %120 = load float, ptr addrspace(3) %32, align 4, !tbaa !17
  %121 = tail call float @llvm.fmuladd.f32(float %119, float %120, float %115)
  %122 = load float, ptr addrspace(3) %33, align 4, !tbaa !17
  %123 = tail call float @llvm.fmuladd.f32(float %119, float %122, float %118)
  %124 = load float, ptr addrspace(3) %34, align 4, !tbaa !17
  %125 = load float, ptr addrspace(3) %35, align 4, !tbaa !17
  %126 = tail call float @llvm.fmuladd.f32(float %124, float %125, float %121)
  %127 = load float, ptr addrspace(3) %36, align 4, !tbaa !17
  %128 = tail call float @llvm.fmuladd.f32(float %124, float %127, float %123)
  %129 = load float, ptr addrspace(3) %37, align 4, !tbaa !17
  %130 = load float, ptr addrspace(3) %38, align 4, !tbaa !17
  %131 = tail call float @llvm.fmuladd.f32(float %129, float %130, float %126)
  %132 = load float, ptr addrspace(3) %39, align 4, !tbaa !17
  %133 = tail call float @llvm.fmuladd.f32(float %129, float %132, float %128)
  %134 = load float, ptr addrspace(3) %40, align 4, !tbaa !17
  %135 = load float, ptr addrspace(3) %41, align 4, !tbaa !17
  %136 = tail call float @llvm.fmuladd.f32(float %134, float %135, float %131)
  %137 = load float, ptr addrspace(3) %42, align 4, !tbaa !17
  %138 = tail call float @llvm.fmuladd.f32(float %134, float %137, float %133)
  %139 = load float, ptr addrspace(3) %43, align 4, !tbaa !17
  %140 = load float, ptr addrspace(3) %44, align 4, !tbaa !17
  %141 = tail call float @llvm.fmuladd.f32(float %139, float %140, float %136)
  %142 = load float, ptr addrspace(3) %45, align 4, !tbaa !17
  %143 = tail call float @llvm.fmuladd.f32(float %139, float %142, float %138)
  %144 = load float, ptr addrspace(3) %46, align 4, !tbaa !17
  %145 = load float, ptr addrspace(3) %47, align 4, !tbaa !17
  %146 = tail call float @llvm.fmuladd.f32(float %144, float %145, float %141)
  %147 = load float, ptr addrspace(3) %48, align 4, !tbaa !17
  %148 = tail call float @llvm.fmuladd.f32(float %144, float %147, float %143)
  %149 = load float, ptr addrspace(3) %49, align 4, !tbaa !17
  %150 = load float, ptr addrspace(3) %50, align 4, !tbaa !17
  %151 = tail call float @llvm.fmuladd.f32(float %149, float %150, float %146)
  %152 = load float, ptr addrspace(3) %51, align 4, !tbaa !17
  %153 = tail call float @llvm.fmuladd.f32(float %149, float %152, float %148)
  %154 = load float, ptr addrspace(3) %52, align 4, !tbaa !17
  %155 = load float, ptr addrspace(3) %53, align 4, !tbaa !17
  %156 = tail call float @llvm.fmuladd.f32(float %154, float %155, float %151)
  %157 = load float, ptr addrspace(3) %54, align 4, !tbaa !17
  %158 = tail call float @llvm.fmuladd.f32(float %154, float %157, float %153)
  %159 = load float, ptr addrspace(3) %55, align 4, !tbaa !17
  %160 = load float, ptr addrspace(3) %56, align 4, !tbaa !17
  %161 = tail call float @llvm.fmuladd.f32(float %159, float %160, float %156)
  %162 = load float, ptr addrspace(3) %57, align 4, !tbaa !17
  %163 = tail call float @llvm.fmuladd.f32(float %159, float %162, float %158)
  %164 = load float, ptr addrspace(3) %58, align 4, !tbaa !17
  %165 = load float, ptr addrspace(3) %59, align 4, !tbaa !17
  %166 = tail call float @llvm.fmuladd.f32(float %164, float %165, float %161)
  %167 = load float, ptr addrspace(3) %60, align 4, !tbaa !17
  %168 = tail call float @llvm.fmuladd.f32(float %164, float %167, float %163)
  %169 = load float, ptr addrspace(3) %61, align 4, !tbaa !17
  %170 = load float, ptr addrspace(3) %62, align 4, !tbaa !17
  %171 = tail call float @llvm.fmuladd.f32(float %169, float %170, float %166)
  %172 = load float, ptr addrspace(3) %63, align 4, !tbaa !17
  %173 = tail call float @llvm.fmuladd.f32(float %169, float %172, float %168)
  %174 = load float, ptr addrspace(3) %64, align 4, !tbaa !17
  %175 = load float, ptr addrspace(3) %65, align 4, !tbaa !17
  %176 = tail call float @llvm.fmuladd.f32(float %174, float %175, float %171)
  %177 = load float, ptr addrspace(3) %66, align 4, !tbaa !17
  %178 = tail call float @llvm.fmuladd.f32(float %174, float %177, float %173)
  %179 = load float, ptr addrspace(3) %67, align 4, !tbaa !17
  %180 = load float, ptr addrspace(3) %68, align 4, !tbaa !17
  %181 = tail call float @llvm.fmuladd.f32(float %179, float %180, float %176)
  %182 = load float, ptr addrspace(3) %69, align 4, !tbaa !17
  %183 = tail call float @llvm.fmuladd.f32(float %179, float %182, float %178)
  %184 = load float, ptr addrspace(3) %70, align 4, !tbaa !17
  %185 = load float, ptr addrspace(3) %71, align 4, !tbaa !17
  %186 = tail call float @llvm.fmuladd.f32(float %184, float %185, float %181)
  %187 = load float, ptr addrspace(3) %72, align 4, !tbaa !17
  %188 = tail call float @llvm.fmuladd.f32(float %184, float %187, float %183)
  %189 = load float, ptr addrspace(3) %73, align 4, !tbaa !17
  %190 = load float, ptr addrspace(3) %74, align 4, !tbaa !17
  %191 = tail call float @llvm.fmuladd.f32(float %189, float %190, float %186)
  %192 = insertelement <2 x float> poison, float %191, i64 0
  %193 = load float, ptr addrspace(3) %75, align 4, !tbaa !17
  %194 = tail call float @llvm.fmuladd.f32(float %189, float %193, float %188)
  %195 = insertelement <2 x float> %192, float %194, i64 1
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %196 = add nuw nsw i32 %84, 16
  %197 = icmp slt i32 %196, %5
  br i1 %197, label %83, label %76

198:                                              ; preds = %76
  %199 = extractelement <2 x float> %77, i64 0
  %200 = sext i32 %80 to i64
  %201 = getelementptr inbounds float, ptr addrspace(1) %2, i64 %200
  %202 = load float, ptr addrspace(1) %201, align 4, !tbaa !17
  %203 = tail call float @llvm.fmuladd.f32(float %6, float %199, float %202)
  store float %203, ptr addrspace(1) %201, align 4, !tbaa !17
  br label %204

204:                                              ; preds = %76, %198
  %205 = add nsw i32 %15, 16
  %206 = icmp slt i32 %205, %4
  %207 = select i1 %78, i1 %206, i1 false
  br i1 %207, label %208, label %215

208:                                              ; preds = %204
  %209 = extractelement <2 x float> %77, i64 1
  %210 = sext i32 %80 to i64
  %211 = getelementptr float, ptr addrspace(1) %2, i64 %210
  %212 = getelementptr i8, ptr addrspace(1) %211, i64 64
  %213 = load float, ptr addrspace(1) %212, align 4, !tbaa !17
  %214 = tail call float @llvm.fmuladd.f32(float %6, float %209, float %213)
  store float %214, ptr addrspace(1) %212, align 4, !tbaa !17
  br label %215

215:                                              ; preds = %208, %204
  ret void
}

; Function Attrs: nofree norecurse nounwind memory(argmem: readwrite, inaccessiblemem: readwrite)
define protected amdgpu_kernel void @scramble(ptr addrspace(1) noundef readonly align 16 captures(none) %0, ptr addrspace(1) noundef writeonly align 8 captures(none) %1, ptr addrspace(1) noundef align 4 %2, i64 noundef %3, i32 noundef %4) local_unnamed_addr #2 !kernel_arg_addr_space !21 !kernel_arg_access_qual !22 !kernel_arg_type !23 !kernel_arg_base_type !24 !kernel_arg_type_qual !25 {
  %6 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %7 = zext i32 %6 to i64
  %8 = shl nuw nsw i64 %7, 6
  %9 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %10 = zext nneg i32 %9 to i64
  %11 = add nuw nsw i64 %8, %10
  %12 = icmp eq i32 %4, 0
  br i1 %12, label %145, label %13

13:                                               ; preds = %5
  %14 = getelementptr inbounds nuw <4 x i32>, ptr addrspace(1) %0, i64 %11
  %15 = load <4 x i32>, ptr addrspace(1) %14, align 16, !tbaa !26, !amdgpu.noclobber !19
  %16 = extractelement <4 x i32> %15, i64 3
  %17 = extractelement <4 x i32> %15, i64 2
  %18 = extractelement <4 x i32> %15, i64 1
  %19 = extractelement <4 x i32> %15, i64 0
  br label %20

20:                                               ; preds = %13, %20
  %21 = phi i32 [ %112, %20 ], [ %19, %13 ]
  %22 = phi i32 [ %142, %20 ], [ %18, %13 ]
  %23 = phi i32 [ %134, %20 ], [ %17, %13 ]
  %24 = phi i32 [ %120, %20 ], [ %16, %13 ]
  %25 = phi i32 [ %143, %20 ], [ 0, %13 ]
  %26 = phi i64 [ %128, %20 ], [ %11, %13 ]
  %27 = xor i32 %23, %24
  %28 = xor i32 %27, %22
  %29 = add i32 %21, 19088743
  %30 = add i32 %29, %28
  %31 = tail call noundef i32 @llvm.fshl.i32(i32 %30, i32 %30, i32 range(i32 3, 26) 3)
  %32 = add i32 %31, %22
  %33 = tail call i64 @llvm.fshl.i64(i64 %26, i64 %26, i64 13)
  %34 = zext i32 %24 to i64
  %35 = shl nuw i64 %34, 32
  %36 = lshr i32 %22, 8
  %37 = and i32 %36, 255
  %38 = zext nneg i32 %37 to i64
  %39 = add i64 %35, %33
  %40 = add i64 %39, %38
  %41 = and i32 %32, %22
  %42 = xor i32 %32, -1
  %43 = and i32 %23, %42
  %44 = or i32 %41, %43
  %45 = add i32 %24, 38177486
  %46 = add i32 %45, %44
  %47 = tail call noundef i32 @llvm.fshl.i32(i32 %46, i32 %46, i32 range(i32 3, 26) 5)
  %48 = add i32 %47, %32
  %49 = xor i32 %32, %22
  %50 = xor i32 %49, %48
  %51 = add i32 %23, 57266229
  %52 = add i32 %51, %50
  %53 = tail call noundef i32 @llvm.fshl.i32(i32 %52, i32 %52, i32 range(i32 3, 26) 7)
  %54 = add i32 %53, %48
  %55 = and i32 %54, %48
  %56 = xor i32 %54, -1
  %57 = and i32 %32, %56
  %58 = or i32 %55, %57
  %59 = add i32 %22, 76354972
  %60 = add i32 %59, %58
  %61 = tail call noundef i32 @llvm.fshl.i32(i32 %60, i32 %60, i32 range(i32 3, 26) 9)
  %62 = add i32 %61, %54
  %63 = tail call i64 @llvm.fshl.i64(i64 %40, i64 %40, i64 13)
  %64 = zext i32 %32 to i64
  %65 = shl nuw i64 %64, 32
  %66 = lshr i32 %54, 8
  %67 = and i32 %66, 255
  %68 = zext nneg i32 %67 to i64
  %69 = add i64 %65, %63
  %70 = add i64 %69, %68
  %71 = xor i32 %54, %48
  %72 = xor i32 %71, %62
  %73 = add i32 %32, 95443715
  %74 = add i32 %73, %72
  %75 = tail call noundef i32 @llvm.fshl.i32(i32 %74, i32 %74, i32 range(i32 3, 26) 11)
  %76 = add i32 %75, %62
  %77 = and i32 %76, %62
  %78 = xor i32 %76, -1
  %79 = and i32 %54, %78
  %80 = or i32 %77, %79
  %81 = add i32 %48, 114532458
  %82 = add i32 %81, %80
  %83 = tail call noundef i32 @llvm.fshl.i32(i32 %82, i32 %82, i32 range(i32 3, 26) 13)
  %84 = add i32 %83, %76
  %85 = xor i32 %76, %62
  %86 = xor i32 %85, %84
  %87 = add i32 %54, 133621201
  %88 = add i32 %87, %86
  %89 = tail call noundef i32 @llvm.fshl.i32(i32 %88, i32 %88, i32 range(i32 3, 26) 15)
  %90 = add i32 %89, %84
  %91 = tail call i64 @llvm.fshl.i64(i64 %70, i64 %70, i64 13)
  %92 = zext i32 %62 to i64
  %93 = shl nuw i64 %92, 32
  %94 = lshr i32 %84, 8
  %95 = and i32 %94, 255
  %96 = zext nneg i32 %95 to i64
  %97 = add i64 %93, %91
  %98 = add i64 %97, %96
  %99 = and i32 %90, %84
  %100 = xor i32 %90, -1
  %101 = and i32 %76, %100
  %102 = or i32 %99, %101
  %103 = add i32 %62, 152709944
  %104 = add i32 %103, %102
  %105 = tail call noundef i32 @llvm.fshl.i32(i32 %104, i32 %104, i32 range(i32 3, 26) 17)
  %106 = add i32 %105, %90
  %107 = xor i32 %90, %84
  %108 = xor i32 %107, %106
  %109 = add i32 %76, 171798687
  %110 = add i32 %109, %108
  %111 = tail call noundef i32 @llvm.fshl.i32(i32 %110, i32 %110, i32 range(i32 3, 26) 19)
  %112 = add i32 %111, %106
  %113 = and i32 %112, %106
  %114 = xor i32 %112, -1
  %115 = and i32 %90, %114
  %116 = or i32 %113, %115
  %117 = add i32 %84, 190887430
  %118 = add i32 %117, %116
  %119 = tail call noundef i32 @llvm.fshl.i32(i32 %118, i32 %118, i32 range(i32 3, 26) 21)
  %120 = add i32 %119, %112
  %121 = tail call i64 @llvm.fshl.i64(i64 %98, i64 %98, i64 13)
  %122 = zext i32 %90 to i64
  %123 = shl nuw i64 %122, 32
  %124 = lshr i32 %112, 8
  %125 = and i32 %124, 255
  %126 = zext nneg i32 %125 to i64
  %127 = add i64 %123, %121
  %128 = add i64 %127, %126
  %129 = xor i32 %112, %106
  %130 = xor i32 %129, %120
  %131 = add i32 %90, 209976173
  %132 = add i32 %131, %130
  %133 = tail call noundef i32 @llvm.fshl.i32(i32 %132, i32 %132, i32 range(i32 3, 26) 23)
  %134 = add i32 %133, %120
  %135 = add i32 %106, 229064916
  %136 = and i32 %134, %120
  %137 = xor i32 %134, -1
  %138 = and i32 %112, %137
  %139 = or i32 %136, %138
  %140 = add i32 %135, %139
  %141 = tail call noundef i32 @llvm.fshl.i32(i32 %140, i32 %140, i32 range(i32 3, 26) 25)
  %142 = add i32 %141, %134
  %143 = add nuw i32 %25, 1
  %144 = icmp eq i32 %143, %4
  br i1 %144, label %145, label %20

145:                                              ; preds = %20, %5
  %146 = phi i64 [ %11, %5 ], [ %128, %20 ]
  %147 = icmp eq i64 %146, %3
  br i1 %147, label %148, label %153

148:                                              ; preds = %145
  %149 = atomicrmw volatile add ptr addrspace(1) %2, i32 1 syncscope("agent-one-as") monotonic, align 4, !amdgpu.no.fine.grained.memory !19, !amdgpu.no.remote.memory !19
  %150 = urem i32 %149, 1000
  %151 = zext nneg i32 %150 to i64
  %152 = getelementptr inbounds nuw i64, ptr addrspace(1) %1, i64 %151
  store i64 %11, ptr addrspace(1) %152, align 8, !tbaa !27
  br label %153

153:                                              ; preds = %145, %148
  ret void
}

; Function Attrs: alwaysinline nofree norecurse nounwind memory(argmem: readwrite, inaccessiblemem: readwrite)
define protected void @__clang_ocl_kern_imp_scramble(ptr addrspace(1) noundef readonly align 16 captures(none) %0, ptr addrspace(1) noundef writeonly align 8 captures(none) %1, ptr addrspace(1) noundef align 4 %2, i64 noundef %3, i32 noundef %4) local_unnamed_addr #3 !kernel_arg_addr_space !21 !kernel_arg_access_qual !22 !kernel_arg_type !23 !kernel_arg_base_type !24 !kernel_arg_type_qual !25 {
  %6 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %7 = zext i32 %6 to i64
  %8 = shl nuw nsw i64 %7, 6
  %9 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %10 = zext nneg i32 %9 to i64
  %11 = add nuw nsw i64 %8, %10
  %12 = icmp eq i32 %4, 0
  br i1 %12, label %145, label %13

13:                                               ; preds = %5
  %14 = getelementptr inbounds nuw <4 x i32>, ptr addrspace(1) %0, i64 %11
  %15 = load <4 x i32>, ptr addrspace(1) %14, align 16, !tbaa !26
  %16 = extractelement <4 x i32> %15, i64 3
  %17 = extractelement <4 x i32> %15, i64 2
  %18 = extractelement <4 x i32> %15, i64 1
  %19 = extractelement <4 x i32> %15, i64 0
  br label %20

20:                                               ; preds = %13, %20
  %21 = phi i32 [ %112, %20 ], [ %19, %13 ]
  %22 = phi i32 [ %142, %20 ], [ %18, %13 ]
  %23 = phi i32 [ %134, %20 ], [ %17, %13 ]
  %24 = phi i32 [ %120, %20 ], [ %16, %13 ]
  %25 = phi i32 [ %143, %20 ], [ 0, %13 ]
  %26 = phi i64 [ %128, %20 ], [ %11, %13 ]
  %27 = xor i32 %23, %24
  %28 = xor i32 %27, %22
  %29 = add i32 %21, 19088743
  %30 = add i32 %29, %28
  %31 = tail call noundef i32 @llvm.fshl.i32(i32 %30, i32 %30, i32 range(i32 3, 26) 3)
  %32 = add i32 %31, %22
  %33 = tail call i64 @llvm.fshl.i64(i64 %26, i64 %26, i64 13)
  %34 = zext i32 %24 to i64
  %35 = shl nuw i64 %34, 32
  %36 = lshr i32 %22, 8
  %37 = and i32 %36, 255
  %38 = zext nneg i32 %37 to i64
  %39 = add i64 %35, %33
  %40 = add i64 %39, %38
  %41 = and i32 %32, %22
  %42 = xor i32 %32, -1
  %43 = and i32 %23, %42
  %44 = or i32 %41, %43
  %45 = add i32 %24, 38177486
  %46 = add i32 %45, %44
  %47 = tail call noundef i32 @llvm.fshl.i32(i32 %46, i32 %46, i32 range(i32 3, 26) 5)
  %48 = add i32 %47, %32
  %49 = xor i32 %32, %22
  %50 = xor i32 %49, %48
  %51 = add i32 %23, 57266229
  %52 = add i32 %51, %50
  %53 = tail call noundef i32 @llvm.fshl.i32(i32 %52, i32 %52, i32 range(i32 3, 26) 7)
  %54 = add i32 %53, %48
  %55 = and i32 %54, %48
  %56 = xor i32 %54, -1
  %57 = and i32 %32, %56
  %58 = or i32 %55, %57
  %59 = add i32 %22, 76354972
  %60 = add i32 %59, %58
  %61 = tail call noundef i32 @llvm.fshl.i32(i32 %60, i32 %60, i32 range(i32 3, 26) 9)
  %62 = add i32 %61, %54
  %63 = tail call i64 @llvm.fshl.i64(i64 %40, i64 %40, i64 13)
  %64 = zext i32 %32 to i64
  %65 = shl nuw i64 %64, 32
  %66 = lshr i32 %54, 8
  %67 = and i32 %66, 255
  %68 = zext nneg i32 %67 to i64
  %69 = add i64 %65, %63
  %70 = add i64 %69, %68
  %71 = xor i32 %54, %48
  %72 = xor i32 %71, %62
  %73 = add i32 %32, 95443715
  %74 = add i32 %73, %72
  %75 = tail call noundef i32 @llvm.fshl.i32(i32 %74, i32 %74, i32 range(i32 3, 26) 11)
  %76 = add i32 %75, %62
  %77 = and i32 %76, %62
  %78 = xor i32 %76, -1
  %79 = and i32 %54, %78
  %80 = or i32 %77, %79
  %81 = add i32 %48, 114532458
  %82 = add i32 %81, %80
  %83 = tail call noundef i32 @llvm.fshl.i32(i32 %82, i32 %82, i32 range(i32 3, 26) 13)
  %84 = add i32 %83, %76
  %85 = xor i32 %76, %62
  %86 = xor i32 %85, %84
  %87 = add i32 %54, 133621201
  %88 = add i32 %87, %86
  %89 = tail call noundef i32 @llvm.fshl.i32(i32 %88, i32 %88, i32 range(i32 3, 26) 15)
  %90 = add i32 %89, %84
  %91 = tail call i64 @llvm.fshl.i64(i64 %70, i64 %70, i64 13)
  %92 = zext i32 %62 to i64
  %93 = shl nuw i64 %92, 32
  %94 = lshr i32 %84, 8
  %95 = and i32 %94, 255
  %96 = zext nneg i32 %95 to i64
  %97 = add i64 %93, %91
  %98 = add i64 %97, %96
  %99 = and i32 %90, %84
  %100 = xor i32 %90, -1
  %101 = and i32 %76, %100
  %102 = or i32 %99, %101
  %103 = add i32 %62, 152709944
  %104 = add i32 %103, %102
  %105 = tail call noundef i32 @llvm.fshl.i32(i32 %104, i32 %104, i32 range(i32 3, 26) 17)
  %106 = add i32 %105, %90
  %107 = xor i32 %90, %84
  %108 = xor i32 %107, %106
  %109 = add i32 %76, 171798687
  %110 = add i32 %109, %108
  %111 = tail call noundef i32 @llvm.fshl.i32(i32 %110, i32 %110, i32 range(i32 3, 26) 19)
  %112 = add i32 %111, %106
  %113 = and i32 %112, %106
  %114 = xor i32 %112, -1
  %115 = and i32 %90, %114
  %116 = or i32 %113, %115
  %117 = add i32 %84, 190887430
  %118 = add i32 %117, %116
  %119 = tail call noundef i32 @llvm.fshl.i32(i32 %118, i32 %118, i32 range(i32 3, 26) 21)
  %120 = add i32 %119, %112
  %121 = tail call i64 @llvm.fshl.i64(i64 %98, i64 %98, i64 13)
  %122 = zext i32 %90 to i64
  %123 = shl nuw i64 %122, 32
  %124 = lshr i32 %112, 8
  %125 = and i32 %124, 255
  %126 = zext nneg i32 %125 to i64
  %127 = add i64 %123, %121
  %128 = add i64 %127, %126
  %129 = xor i32 %112, %106
  %130 = xor i32 %129, %120
  %131 = add i32 %90, 209976173
  %132 = add i32 %131, %130
  %133 = tail call noundef i32 @llvm.fshl.i32(i32 %132, i32 %132, i32 range(i32 3, 26) 23)
  %134 = add i32 %133, %120
  %135 = add i32 %106, 229064916
  %136 = and i32 %134, %120
  %137 = xor i32 %134, -1
  %138 = and i32 %112, %137
  %139 = or i32 %136, %138
  %140 = add i32 %135, %139
  %141 = tail call noundef i32 @llvm.fshl.i32(i32 %140, i32 %140, i32 range(i32 3, 26) 25)
  %142 = add i32 %141, %134
  %143 = add nuw i32 %25, 1
  %144 = icmp eq i32 %143, %4
  br i1 %144, label %145, label %20

145:                                              ; preds = %20, %5
  %146 = phi i64 [ %11, %5 ], [ %128, %20 ]
  %147 = icmp eq i64 %146, %3
  br i1 %147, label %148, label %153

148:                                              ; preds = %145
  %149 = atomicrmw volatile add ptr addrspace(1) %2, i32 1 syncscope("agent-one-as") monotonic, align 4, !amdgpu.no.fine.grained.memory !19, !amdgpu.no.remote.memory !19
  %150 = urem i32 %149, 1000
  %151 = zext nneg i32 %150 to i64
  %152 = getelementptr inbounds nuw i64, ptr addrspace(1) %1, i64 %151
  store i64 %11, ptr addrspace(1) %152, align 8, !tbaa !27
  br label %153

153:                                              ; preds = %148, %145
  ret void
}

; Function Attrs: mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: readwrite)
define protected amdgpu_kernel void @sharpen(ptr addrspace(1) noundef readonly align 4 captures(none) %0, ptr addrspace(1) noundef writeonly align 16 captures(none) %1, i32 noundef %2, i32 noundef %3, float noundef %4) local_unnamed_addr #4 !kernel_arg_addr_space !29 !kernel_arg_access_qual !22 !kernel_arg_type !30 !kernel_arg_base_type !31 !kernel_arg_type_qual !32 {
  %6 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %7 = shl i32 %6, 3
  %8 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %9 = add i32 %7, %8
  %10 = tail call i32 @llvm.amdgcn.workgroup.id.y()
  %11 = shl i32 %10, 3
  %12 = tail call i32 @llvm.amdgcn.workitem.id.y()
  %13 = add i32 %11, %12
  %14 = icmp slt i32 %9, %2
  %15 = icmp slt i32 %13, %3
  %16 = and i1 %14, %15
  br i1 %16, label %17, label %156

17:                                               ; preds = %5
  %18 = add nsw i32 %2, -1
  %19 = add i32 %3, %13
  %20 = fneg float %4
  %21 = tail call i32 @llvm.smax.i32(i32 %9, i32 1)
  %22 = add nsw i32 %21, -1
  %23 = add i32 %19, -1
  %24 = srem i32 %23, %3
  %25 = mul nsw i32 %24, %2
  %26 = add nsw i32 %25, %22
  %27 = sext i32 %26 to i64
  %28 = getelementptr inbounds <4 x i8>, ptr addrspace(1) %0, i64 %27
  %29 = load <4 x i8>, ptr addrspace(1) %28, align 4, !tbaa !26, !amdgpu.noclobber !19
  %30 = extractelement <4 x i8> %29, i64 3
  %31 = uitofp i8 %30 to float
  %32 = fmul float %20, %31
  %33 = insertelement <4 x float> poison, float %32, i64 0
  %34 = shufflevector <4 x float> %33, <4 x float> poison, <4 x i32> zeroinitializer
  %35 = uitofp <4 x i8> %29 to <4 x float>
  %36 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %34, <4 x float> %35, <4 x float> zeroinitializer)
  %37 = fadd float %32, 0.000000e+00
  %38 = icmp slt i32 %9, 0
  %39 = tail call i32 @llvm.smin.i32(i32 %9, i32 %18)
  %40 = select i1 %38, i32 0, i32 %39
  %41 = add nsw i32 %25, %40
  %42 = sext i32 %41 to i64
  %43 = getelementptr inbounds <4 x i8>, ptr addrspace(1) %0, i64 %42
  %44 = load <4 x i8>, ptr addrspace(1) %43, align 4, !tbaa !26, !amdgpu.noclobber !19
  %45 = extractelement <4 x i8> %44, i64 3
  %46 = uitofp i8 %45 to float
  %47 = fmul float %20, %46
  %48 = insertelement <4 x float> poison, float %47, i64 0
  %49 = shufflevector <4 x float> %48, <4 x float> poison, <4 x i32> zeroinitializer
  %50 = uitofp <4 x i8> %44 to <4 x float>
  %51 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %49, <4 x float> %50, <4 x float> %36)
  %52 = fadd float %37, %47
  %53 = add nsw i32 %9, 1
  %54 = icmp slt i32 %9, -1
  %55 = tail call i32 @llvm.smin.i32(i32 %53, i32 %18)
  %56 = select i1 %54, i32 0, i32 %55
  %57 = add nsw i32 %25, %56
  %58 = sext i32 %57 to i64
  %59 = getelementptr inbounds <4 x i8>, ptr addrspace(1) %0, i64 %58
  %60 = load <4 x i8>, ptr addrspace(1) %59, align 4, !tbaa !26, !amdgpu.noclobber !19
  %61 = extractelement <4 x i8> %60, i64 3
  %62 = uitofp i8 %61 to float
  %63 = fmul float %20, %62
  %64 = insertelement <4 x float> poison, float %63, i64 0
  %65 = shufflevector <4 x float> %64, <4 x float> poison, <4 x i32> zeroinitializer
  %66 = uitofp <4 x i8> %60 to <4 x float>
  %67 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %65, <4 x float> %66, <4 x float> %51)
  %68 = fadd float %52, %63
  %69 = srem i32 %19, %3
  %70 = mul nsw i32 %69, %2
  %71 = add nsw i32 %70, %22
  %72 = sext i32 %71 to i64
  %73 = getelementptr inbounds <4 x i8>, ptr addrspace(1) %0, i64 %72
  %74 = load <4 x i8>, ptr addrspace(1) %73, align 4, !tbaa !26, !amdgpu.noclobber !19
  %75 = extractelement <4 x i8> %74, i64 3
  %76 = uitofp i8 %75 to float
  %77 = fmul float %20, %76
  %78 = insertelement <4 x float> poison, float %77, i64 0
  %79 = shufflevector <4 x float> %78, <4 x float> poison, <4 x i32> zeroinitializer
  %80 = uitofp <4 x i8> %74 to <4 x float>
  %81 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %79, <4 x float> %80, <4 x float> %67)
  %82 = fadd float %68, %77
  %83 = add nsw i32 %70, %40
  %84 = sext i32 %83 to i64
  %85 = getelementptr inbounds <4 x i8>, ptr addrspace(1) %0, i64 %84
  %86 = load <4 x i8>, ptr addrspace(1) %85, align 4, !tbaa !26, !amdgpu.noclobber !19
  %87 = extractelement <4 x i8> %86, i64 3
  %88 = uitofp i8 %87 to float
  %89 = fmul float %88, 9.000000e+00
  %90 = insertelement <4 x float> poison, float %89, i64 0
  %91 = shufflevector <4 x float> %90, <4 x float> poison, <4 x i32> zeroinitializer
  %92 = uitofp <4 x i8> %86 to <4 x float>
  %93 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %91, <4 x float> %92, <4 x float> %81)
  %94 = fadd float %82, %89
  %95 = add nsw i32 %70, %56
  %96 = sext i32 %95 to i64
  %97 = getelementptr inbounds <4 x i8>, ptr addrspace(1) %0, i64 %96
  %98 = load <4 x i8>, ptr addrspace(1) %97, align 4, !tbaa !26, !amdgpu.noclobber !19
  %99 = extractelement <4 x i8> %98, i64 3
  %100 = uitofp i8 %99 to float
  %101 = fmul float %20, %100
  %102 = insertelement <4 x float> poison, float %101, i64 0
  %103 = shufflevector <4 x float> %102, <4 x float> poison, <4 x i32> zeroinitializer
  %104 = uitofp <4 x i8> %98 to <4 x float>
  %105 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %103, <4 x float> %104, <4 x float> %93)
  %106 = fadd float %94, %101
  %107 = add i32 %19, 1
  %108 = srem i32 %107, %3
  %109 = mul nsw i32 %108, %2
  %110 = add nsw i32 %109, %22
  %111 = sext i32 %110 to i64
  %112 = getelementptr inbounds <4 x i8>, ptr addrspace(1) %0, i64 %111
  %113 = load <4 x i8>, ptr addrspace(1) %112, align 4, !tbaa !26, !amdgpu.noclobber !19
  %114 = extractelement <4 x i8> %113, i64 3
  %115 = uitofp i8 %114 to float
  %116 = fmul float %20, %115
  %117 = insertelement <4 x float> poison, float %116, i64 0
  %118 = shufflevector <4 x float> %117, <4 x float> poison, <4 x i32> zeroinitializer
  %119 = uitofp <4 x i8> %113 to <4 x float>
  %120 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %118, <4 x float> %119, <4 x float> %105)
  %121 = fadd float %106, %116
  %122 = add nsw i32 %109, %40
  %123 = sext i32 %122 to i64
  %124 = getelementptr inbounds <4 x i8>, ptr addrspace(1) %0, i64 %123
  %125 = load <4 x i8>, ptr addrspace(1) %124, align 4, !tbaa !26, !amdgpu.noclobber !19
  %126 = extractelement <4 x i8> %125, i64 3
  %127 = uitofp i8 %126 to float
  %128 = fmul float %20, %127
  %129 = insertelement <4 x float> poison, float %128, i64 0
  %130 = shufflevector <4 x float> %129, <4 x float> poison, <4 x i32> zeroinitializer
  %131 = uitofp <4 x i8> %125 to <4 x float>
  %132 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %130, <4 x float> %131, <4 x float> %120)
  %133 = fadd float %121, %128
  %134 = add nsw i32 %109, %56
  %135 = sext i32 %134 to i64
  %136 = getelementptr inbounds <4 x i8>, ptr addrspace(1) %0, i64 %135
  %137 = load <4 x i8>, ptr addrspace(1) %136, align 4, !tbaa !26, !amdgpu.noclobber !19
  %138 = extractelement <4 x i8> %137, i64 3
  %139 = uitofp i8 %138 to float
  %140 = fmul float %20, %139
  %141 = insertelement <4 x float> poison, float %140, i64 0
  %142 = shufflevector <4 x float> %141, <4 x float> poison, <4 x i32> zeroinitializer
  %143 = uitofp <4 x i8> %137 to <4 x float>
  %144 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %142, <4 x float> %143, <4 x float> %132)
  %145 = fadd float %133, %140
  %146 = tail call float @llvm.fabs.f32(float %145)
  %147 = fadd float %146, 1.000000e+00
  %148 = tail call float @llvm.sqrt.f32(float %147), !fpmath !33
  %149 = insertelement <4 x float> poison, float %148, i64 0
  %150 = shufflevector <4 x float> %149, <4 x float> poison, <4 x i32> zeroinitializer
  %151 = fdiv <4 x float> %144, %150, !fpmath !34
  %152 = mul nsw i32 %2, %13
  %153 = add nsw i32 %152, %9
  %154 = sext i32 %153 to i64
  %155 = getelementptr inbounds <4 x float>, ptr addrspace(1) %1, i64 %154
  store <4 x float> %151, ptr addrspace(1) %155, align 16, !tbaa !26
  br label %156

156:                                              ; preds = %5, %17
  ret void
}

; Function Attrs: alwaysinline mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: readwrite)
define protected void @__clang_ocl_kern_imp_sharpen(ptr addrspace(1) noundef readonly align 4 captures(none) %0, ptr addrspace(1) noundef writeonly align 16 captures(none) %1, i32 noundef %2, i32 noundef %3, float noundef %4) local_unnamed_addr #5 !kernel_arg_addr_space !29 !kernel_arg_access_qual !22 !kernel_arg_type !30 !kernel_arg_base_type !31 !kernel_arg_type_qual !32 {
  %6 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %7 = shl i32 %6, 3
  %8 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %9 = add i32 %7, %8
  %10 = tail call i32 @llvm.amdgcn.workgroup.id.y()
  %11 = shl i32 %10, 3
  %12 = tail call i32 @llvm.amdgcn.workitem.id.y()
  %13 = add i32 %11, %12
  %14 = icmp slt i32 %9, %2
  %15 = icmp slt i32 %13, %3
  %16 = and i1 %14, %15
  br i1 %16, label %17, label %156

17:                                               ; preds = %5
  %18 = add nsw i32 %2, -1
  %19 = add i32 %3, %13
  %20 = fneg float %4
  %21 = tail call i32 @llvm.smax.i32(i32 %9, i32 1)
  %22 = add nsw i32 %21, -1
  %23 = add i32 %19, -1
  %24 = srem i32 %23, %3
  %25 = mul nsw i32 %24, %2
  %26 = add nsw i32 %25, %22
  %27 = sext i32 %26 to i64
  %28 = getelementptr inbounds <4 x i8>, ptr addrspace(1) %0, i64 %27
  %29 = load <4 x i8>, ptr addrspace(1) %28, align 4, !tbaa !26
  %30 = extractelement <4 x i8> %29, i64 3
  %31 = uitofp i8 %30 to float
  %32 = fmul float %20, %31
  %33 = insertelement <4 x float> poison, float %32, i64 0
  %34 = shufflevector <4 x float> %33, <4 x float> poison, <4 x i32> zeroinitializer
  %35 = uitofp <4 x i8> %29 to <4 x float>
  %36 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %34, <4 x float> %35, <4 x float> zeroinitializer)
  %37 = fadd float %32, 0.000000e+00
  %38 = icmp slt i32 %9, 0
  %39 = tail call i32 @llvm.smin.i32(i32 %9, i32 %18)
  %40 = select i1 %38, i32 0, i32 %39
  %41 = add nsw i32 %25, %40
  %42 = sext i32 %41 to i64
  %43 = getelementptr inbounds <4 x i8>, ptr addrspace(1) %0, i64 %42
  %44 = load <4 x i8>, ptr addrspace(1) %43, align 4, !tbaa !26
  %45 = extractelement <4 x i8> %44, i64 3
  %46 = uitofp i8 %45 to float
  %47 = fmul float %20, %46
  %48 = insertelement <4 x float> poison, float %47, i64 0
  %49 = shufflevector <4 x float> %48, <4 x float> poison, <4 x i32> zeroinitializer
  %50 = uitofp <4 x i8> %44 to <4 x float>
  %51 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %49, <4 x float> %50, <4 x float> %36)
  %52 = fadd float %37, %47
  %53 = add nsw i32 %9, 1
  %54 = icmp slt i32 %9, -1
  %55 = tail call i32 @llvm.smin.i32(i32 %53, i32 %18)
  %56 = select i1 %54, i32 0, i32 %55
  %57 = add nsw i32 %25, %56
  %58 = sext i32 %57 to i64
  %59 = getelementptr inbounds <4 x i8>, ptr addrspace(1) %0, i64 %58
  %60 = load <4 x i8>, ptr addrspace(1) %59, align 4, !tbaa !26
  %61 = extractelement <4 x i8> %60, i64 3
  %62 = uitofp i8 %61 to float
  %63 = fmul float %20, %62
  %64 = insertelement <4 x float> poison, float %63, i64 0
  %65 = shufflevector <4 x float> %64, <4 x float> poison, <4 x i32> zeroinitializer
  %66 = uitofp <4 x i8> %60 to <4 x float>
  %67 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %65, <4 x float> %66, <4 x float> %51)
  %68 = fadd float %52, %63
  %69 = srem i32 %19, %3
  %70 = mul nsw i32 %69, %2
  %71 = add nsw i32 %70, %22
  %72 = sext i32 %71 to i64
  %73 = getelementptr inbounds <4 x i8>, ptr addrspace(1) %0, i64 %72
  %74 = load <4 x i8>, ptr addrspace(1) %73, align 4, !tbaa !26
  %75 = extractelement <4 x i8> %74, i64 3
  %76 = uitofp i8 %75 to float
  %77 = fmul float %20, %76
  %78 = insertelement <4 x float> poison, float %77, i64 0
  %79 = shufflevector <4 x float> %78, <4 x float> poison, <4 x i32> zeroinitializer
  %80 = uitofp <4 x i8> %74 to <4 x float>
  %81 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %79, <4 x float> %80, <4 x float> %67)
  %82 = fadd float %68, %77
  %83 = add nsw i32 %70, %40
  %84 = sext i32 %83 to i64
  %85 = getelementptr inbounds <4 x i8>, ptr addrspace(1) %0, i64 %84
  %86 = load <4 x i8>, ptr addrspace(1) %85, align 4, !tbaa !26
  %87 = extractelement <4 x i8> %86, i64 3
  %88 = uitofp i8 %87 to float
  %89 = fmul float %88, 9.000000e+00
  %90 = insertelement <4 x float> poison, float %89, i64 0
  %91 = shufflevector <4 x float> %90, <4 x float> poison, <4 x i32> zeroinitializer
  %92 = uitofp <4 x i8> %86 to <4 x float>
  %93 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %91, <4 x float> %92, <4 x float> %81)
  %94 = fadd float %82, %89
  %95 = add nsw i32 %70, %56
  %96 = sext i32 %95 to i64
  %97 = getelementptr inbounds <4 x i8>, ptr addrspace(1) %0, i64 %96
  %98 = load <4 x i8>, ptr addrspace(1) %97, align 4, !tbaa !26
  %99 = extractelement <4 x i8> %98, i64 3
  %100 = uitofp i8 %99 to float
  %101 = fmul float %20, %100
  %102 = insertelement <4 x float> poison, float %101, i64 0
  %103 = shufflevector <4 x float> %102, <4 x float> poison, <4 x i32> zeroinitializer
  %104 = uitofp <4 x i8> %98 to <4 x float>
  %105 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %103, <4 x float> %104, <4 x float> %93)
  %106 = fadd float %94, %101
  %107 = add i32 %19, 1
  %108 = srem i32 %107, %3
  %109 = mul nsw i32 %108, %2
  %110 = add nsw i32 %109, %22
  %111 = sext i32 %110 to i64
  %112 = getelementptr inbounds <4 x i8>, ptr addrspace(1) %0, i64 %111
  %113 = load <4 x i8>, ptr addrspace(1) %112, align 4, !tbaa !26
  %114 = extractelement <4 x i8> %113, i64 3
  %115 = uitofp i8 %114 to float
  %116 = fmul float %20, %115
  %117 = insertelement <4 x float> poison, float %116, i64 0
  %118 = shufflevector <4 x float> %117, <4 x float> poison, <4 x i32> zeroinitializer
  %119 = uitofp <4 x i8> %113 to <4 x float>
  %120 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %118, <4 x float> %119, <4 x float> %105)
  %121 = fadd float %106, %116
  %122 = add nsw i32 %109, %40
  %123 = sext i32 %122 to i64
  %124 = getelementptr inbounds <4 x i8>, ptr addrspace(1) %0, i64 %123
  %125 = load <4 x i8>, ptr addrspace(1) %124, align 4, !tbaa !26
  %126 = extractelement <4 x i8> %125, i64 3
  %127 = uitofp i8 %126 to float
  %128 = fmul float %20, %127
  %129 = insertelement <4 x float> poison, float %128, i64 0
  %130 = shufflevector <4 x float> %129, <4 x float> poison, <4 x i32> zeroinitializer
  %131 = uitofp <4 x i8> %125 to <4 x float>
  %132 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %130, <4 x float> %131, <4 x float> %120)
  %133 = fadd float %121, %128
  %134 = add nsw i32 %109, %56
  %135 = sext i32 %134 to i64
  %136 = getelementptr inbounds <4 x i8>, ptr addrspace(1) %0, i64 %135
  %137 = load <4 x i8>, ptr addrspace(1) %136, align 4, !tbaa !26
  %138 = extractelement <4 x i8> %137, i64 3
  %139 = uitofp i8 %138 to float
  %140 = fmul float %20, %139
  %141 = insertelement <4 x float> poison, float %140, i64 0
  %142 = shufflevector <4 x float> %141, <4 x float> poison, <4 x i32> zeroinitializer
  %143 = uitofp <4 x i8> %137 to <4 x float>
  %144 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %142, <4 x float> %143, <4 x float> %132)
  %145 = fadd float %133, %140
  %146 = tail call float @llvm.fabs.f32(float %145)
  %147 = fadd float %146, 1.000000e+00
  %148 = tail call float @llvm.sqrt.f32(float %147), !fpmath !33
  %149 = insertelement <4 x float> poison, float %148, i64 0
  %150 = shufflevector <4 x float> %149, <4 x float> poison, <4 x i32> zeroinitializer
  %151 = fdiv <4 x float> %144, %150, !fpmath !34
  %152 = mul nsw i32 %2, %13
  %153 = add nsw i32 %152, %9
  %154 = sext i32 %153 to i64
  %155 = getelementptr inbounds <4 x float>, ptr addrspace(1) %1, i64 %154
  store <4 x float> %151, ptr addrspace(1) %155, align 16, !tbaa !26
  br label %156

156:                                              ; preds = %5, %17
  ret void
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #6

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.y() #6

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.y() #6

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #6

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.fmuladd.f32(float, float, float) #7

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn
declare void @llvm.amdgcn.s.barrier() #8

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare <4 x float> @llvm.fmuladd.v4f32(<4 x float>, <4 x float>, <4 x float>) #7

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.fabs.f32(float) #7

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.sqrt.f32(float) #7

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i64 @llvm.fshl.i64(i64, i64, i64) #9

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.fshl.i32(i32, i32, i32) #9

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: readwrite)
declare void @llvm.experimental.noalias.scope.decl(metadata) #10

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.smin.i32(i32, i32) #9

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.smax.i32(i32, i32) #9

attributes #0 = { convergent nofree norecurse nounwind "amdgpu-flat-work-group-size"="1,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="true" }
attributes #1 = { alwaysinline convergent nofree norecurse nounwind "amdgpu-flat-work-group-size"="1,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="false" }
attributes #2 = { nofree norecurse nounwind memory(argmem: readwrite, inaccessiblemem: readwrite) "amdgpu-flat-work-group-size"="1,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="true" }
attributes #3 = { alwaysinline nofree norecurse nounwind memory(argmem: readwrite, inaccessiblemem: readwrite) "amdgpu-flat-work-group-size"="1,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="false" }
attributes #4 = { mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: readwrite) "amdgpu-flat-work-group-size"="1,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="true" }
attributes #5 = { alwaysinline mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: readwrite) "amdgpu-flat-work-group-size"="1,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="false" }
attributes #6 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #7 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #8 = { convergent mustprogress nocallback nofree nounwind willreturn }
attributes #9 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #10 = { nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: readwrite) }

!llvm.module.flags = !{!0, !1, !2}
!opencl.ocl.version = !{!3}
!llvm.errno.tbaa = !{!4}

!0 = !{i32 1, !"amdhsa_code_object_version", i32 600}
!1 = !{i32 1, !"wchar_size", i32 4}
!2 = !{i32 8, !"PIC Level", i32 2}
!3 = !{i32 1, i32 2}
!4 = !{!5, !5, i64 0}
!5 = !{!"int", !6, i64 0}
!6 = !{!"omnipotent char", !7, i64 0}
!7 = !{!"Simple C/C++ TBAA"}
!8 = !{i32 1, i32 1, i32 1, i32 0, i32 0, i32 0, i32 0}
!9 = !{!"none", !"none", !"none", !"none", !"none", !"none", !"none"}
!10 = !{!"float*", !"float*", !"float*", !"int", !"int", !"int", !"float"}
!11 = !{!"restrict const", !"restrict const", !"", !"", !"", !"", !""}
!12 = !{!13}
!13 = distinct !{!13, !14, !"__clang_ocl_kern_imp_multiply: argument 0"}
!14 = distinct !{!14, !"__clang_ocl_kern_imp_multiply"}
!15 = !{!16}
!16 = distinct !{!16, !14, !"__clang_ocl_kern_imp_multiply: argument 1"}
!17 = !{!18, !18, i64 0}
!18 = !{!"float", !6, i64 0}
!19 = !{}
!20 = !{!13, !16}
!21 = !{i32 1, i32 1, i32 1, i32 0, i32 0}
!22 = !{!"none", !"none", !"none", !"none", !"none"}
!23 = !{!"uint4*", !"ulong*", !"uint*", !"ulong", !"uint"}
!24 = !{!"uint __attribute__((ext_vector_type(4)))*", !"ulong*", !"uint*", !"ulong", !"uint"}
!25 = !{!"const", !"", !"volatile", !"", !""}
!26 = !{!6, !6, i64 0}
!27 = !{!28, !28, i64 0}
!28 = !{!"long", !6, i64 0}
!29 = !{i32 1, i32 1, i32 0, i32 0, i32 0}
!30 = !{!"uchar4*", !"float4*", !"int", !"int", !"float"}
!31 = !{!"uchar __attribute__((ext_vector_type(4)))*", !"float __attribute__((ext_vector_type(4)))*", !"int", !"int", !"float"}
!32 = !{!"const", !"", !"", !"", !""}
!33 = !{float 3.000000e+00}
!34 = !{float 2.500000e+00}
